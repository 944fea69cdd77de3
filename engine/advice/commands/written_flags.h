// The flags of a runtime's tables that apply to one cell, quoted for the shell.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_WRITTEN_FLAGS_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_WRITTEN_FLAGS_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/advice/commands/command_writer.h"
#include "engine/advice/commands/launch_values.h"
#include "engine/advice/commands/shell.h"
#include "engine/machine/device_matcher.h"

namespace fitmatrix {

// A view: the constructor's arguments must outlive it.
class WrittenFlags {
 public:
  WrittenFlags(const CommandWriter& writer, const NamedValues& values);

  // What comes before the program, and what comes after it.
  const std::string& launcher() const { return launcher_.text(); }
  const std::string& arguments() const { return arguments_.text(); }
  // Each is NAME=value, as one word of the shell.
  const std::vector<std::string>& variables() const { return variables_; }

  // Whether a flag that was written sets any of `names`: it has the value, is
  // written for certain values alone, or is a switch for it.
  bool Use(std::initializer_list<absl::string_view> names) const;

 private:
  void Append(const v1::LaunchFlag& flag, ShellLine& line);
  // Returns the quoted value that `flag` is written with, if it is written.
  std::optional<std::string> Take(const v1::LaunchFlag& flag);
  bool Holds(const v1::LaunchCondition& condition, bool of_switch);
  // Returns the value of `name` in the runtime's own word.
  std::optional<std::string> Spell(const v1::LaunchFlag& flag,
                                   absl::string_view name);

  const NamedValues& values_;
  DeviceMatcher device_;
  ShellLine launcher_;
  ShellLine arguments_;
  std::vector<std::string> variables_;
  std::vector<absl::string_view> names_;  // Into the tables.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_WRITTEN_FLAGS_H_
