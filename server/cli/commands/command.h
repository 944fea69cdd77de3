// The subcommands of `fitmatrix`. To add one, implement Command in a file of
// its own, declare its factory below and add it to the list in run.cc.

#ifndef FITMATRIX_SERVER_CLI_COMMANDS_COMMAND_H_
#define FITMATRIX_SERVER_CLI_COMMANDS_COMMAND_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/cli/flags/flags.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

// What --help says of a command, beside its flags.
struct CommandHelp {
  std::string name;
  std::string summary;                // One line.
  std::vector<std::string> examples;  // Each without the leading "fitmatrix".
};

class Command {
 public:
  virtual ~Command() = default;

  virtual CommandHelp Help() const = 0;

  // Binds flags to members, which hold the user's values when Run() is called.
  virtual void Declare(Flags& flags) = 0;

  // The caller prints the error, and sets the exit code from it.
  virtual absl::Status Run(const Console& console) = 0;
};

std::unique_ptr<Command> NewEvaluateCommand();
std::unique_ptr<Command> NewMatrixCommand();
std::unique_ptr<Command> NewBatchCommand();
std::unique_ptr<Command> NewPlanCommand();
std::unique_ptr<Command> NewListCommand();
std::unique_ptr<Command> NewDetectCommand();
std::unique_ptr<Command> NewImportCommand();
std::unique_ptr<Command> NewValidateCommand();
std::unique_ptr<Command> NewCalibrateCommand();
std::unique_ptr<Command> NewAccuracyCommand();
std::unique_ptr<Command> NewQualityCommand();
std::unique_ptr<Command> NewServeCommand();

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_COMMANDS_COMMAND_H_
