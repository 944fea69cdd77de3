#include "server/cli/run.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "catalog/base/status.h"
#include "catalog/base/typed_value.h"
#include "server/cli/commands/command.h"
#include "server/cli/help.h"

namespace fitmatrix {
namespace {

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto factory : {
           NewEvaluateCommand,
           NewMatrixCommand,
           NewBatchCommand,
           NewPlanCommand,
           NewListCommand,
           NewDetectCommand,
           NewImportCommand,
           NewValidateCommand,
           NewCalibrateCommand,
           NewAccuracyCommand,
           NewQualityCommand,
           NewServeCommand,
       }) {
    commands.push_back(factory());
  }
  return commands;
}

bool AsksForHelp(const std::string& argument) {
  return argument == "--help" || argument == "-h";
}

// Returns the error for an argument that no flag took.
absl::Status UnknownArgument(const std::string& argument, const Flags& flags) {
  if (!absl::StartsWith(argument, "-")) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument \"", argument,
                     "\"; put a name that has spaces in quotes"));
  }
  const std::string typed = argument.substr(0, argument.find('='));
  const std::string stem = absl::StrReplaceAll(
      typed.substr(std::min(typed.find_first_not_of('-'), typed.size())),
      {{"-", "_"}});
  std::vector<std::string> near;
  for (const Flag& flag : flags.all()) {
    if (!flag.positional() && stem.size() > 1 &&
        (absl::StrContains(flag.name, stem) ||
         absl::StrContains(stem, flag.name.substr(2)))) {
      near.push_back(flag.name);
    }
  }
  std::string message = absl::StrCat("unknown flag ", typed);
  if (!near.empty()) {
    absl::StrAppend(&message, "; try ", absl::StrJoin(near, " or "));
  }
  return absl::InvalidArgumentError(message);
}

// CLI11 splits the arguments among the flags, each of which reads its own.
absl::Status ParseFlags(const std::vector<std::string>& arguments,
                        const Flags& flags) {
  for (const std::string& argument : arguments) {
    // As after an unset variable. CLI11 would take the next argument instead.
    if (argument.starts_with("--") &&
        argument.find('=') == argument.size() - 1) {
      return absl::InvalidArgumentError(argument + " needs a value");
    }
  }
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  for (const Flag& flag : flags.all()) {
    CLI::Option* option =
        flag.is_switch() ? app.add_flag(flag.name) : app.add_option(flag.name);
    if (flag.positional() && flag.repeated) {
      option->expected(1, -1)->allow_extra_args();
    }
    options.push_back(option->take_all());
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    return absl::InvalidArgumentError(
        absl::StrCat(arguments.back(), " needs a value"));
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(error.what());
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") return UnknownArgument(extra, flags);
  }

  for (size_t i = 0; i < options.size(); ++i) {
    const Flag& flag = flags.all()[i];
    const std::vector<std::string>& values = options[i]->results();
    if (values.empty() && flag.required) {
      return absl::InvalidArgumentError(absl::StrCat(flag.name, " is missing"));
    }
    for (const std::string& value : values) {
      if (!flag.positional() && absl::StartsWith(value, "--") &&
          absl::c_linear_search(arguments, value)) {
        return absl::InvalidArgumentError(
            absl::StrCat(flag.name, " needs a value"));
      }
      RETURN_IF_ERROR(InField(flag.name, flag.set(value)));
    }
  }
  return absl::OkStatus();
}

absl::Status RunCommand(Command& command,
                        const std::vector<std::string>& arguments,
                        const Console& console) {
  Flags flags;
  command.Declare(flags);
  if (std::any_of(arguments.begin(), arguments.end(), AsksForHelp)) {
    return console.out.Write(
        CommandHelpPage(command.Help(), flags, console.out.look()));
  }
  if (const absl::Status parsed = ParseFlags(arguments, flags); !parsed.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        parsed.message(), " (see fitmatrix ", command.Help().name, " --help)"));
  }
  return command.Run(console);
}

absl::Status Dispatch(std::vector<std::string> arguments,
                      const Console& console) {
  if (arguments.size() > 1 && arguments.front() == "help") {
    arguments = {arguments[1], "--help"};
  }
  const std::string name = arguments.empty() ? "help" : arguments.front();
  if (name == "--version") {
    return console.out.Write("fitmatrix " FITMATRIX_VERSION "\n");
  }
  std::vector<CommandHelp> helps;
  std::vector<std::string> names;
  for (const std::unique_ptr<Command>& command : AllCommands()) {
    helps.push_back(command->Help());
    names.push_back(helps.back().name);
    if (name == names.back()) {
      return RunCommand(*command, {arguments.begin() + 1, arguments.end()},
                        console);
    }
  }
  if (name == "help" || AsksForHelp(name)) {
    return console.out.Write(ProgramHelpPage(helps, console.out.look()));
  }
  return BadValue(name, absl::StrCat("a command; start with one of ",
                                     absl::StrJoin(names, ", ")));
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& arguments,
                   const Console& console) {
  const absl::Status status = Dispatch(arguments, console);
  if (status.ok() || IsReaderGone(status)) return kExitAnswered;
  console.Note(status.message());
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status)
             ? kExitBadInput
             : kExitFailed;
}

}  // namespace fitmatrix
