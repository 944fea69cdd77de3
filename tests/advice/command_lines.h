// Reads the commands of a report.

#ifndef FITMATRIX_TESTS_ADVICE_COMMAND_LINES_H_
#define FITMATRIX_TESTS_ADVICE_COMMAND_LINES_H_

#include <string>
#include <vector>

#include "fitmatrix/v1/fit_service.pb.h"
#include "tests/advice/reports.h"

namespace fitmatrix {

// Each of these is empty if there is no such command.

inline const v1::Command& FindCommand(const v1::EvaluateResponse& report,
                                      const std::string& title) {
  for (const v1::Command& command : report.commands()) {
    if (command.title() == title) return command;
  }
  return v1::Command::default_instance();
}

inline std::string CommandTitled(const v1::EvaluateResponse& report,
                                 const std::string& title) {
  return FindCommand(report, title).command();
}

inline std::vector<std::string> NotesOnCommand(
    const v1::EvaluateResponse& report, const std::string& title) {
  return CodesOf(FindCommand(report, title).notes());
}

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_ADVICE_COMMAND_LINES_H_
