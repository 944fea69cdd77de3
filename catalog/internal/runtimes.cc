#include "catalog/internal/runtimes.h"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/internal/references.h"
#include "catalog/launch_template.h"

namespace fitmatrix {
namespace {

constexpr absl::string_view kOnlyInValue = "names stand only in a flag's value";

absl::Status CheckLaunchName(absl::string_view path, absl::string_view name) {
  if (FindLaunchField(name) != nullptr) return absl::OkStatus();
  return BadField(path,
                  absl::StrCat(Quoted(name),
                               " is not a field of LaunchValues or Options, "
                               "such as file or context_tokens"));
}

// Refuses a brace that would be printed, unless it opens a JSON object.
absl::Status CheckNoBraces(absl::string_view path, absl::string_view text,
                           absl::string_view remedy) {
  for (size_t at = text.find('{'); at != absl::string_view::npos;
       at = text.find('{', at + 1)) {
    const absl::string_view rest =
        absl::StripLeadingAsciiWhitespace(text.substr(at + 1));
    if (absl::StartsWith(rest, "\"") || absl::StartsWith(rest, "}")) continue;
    return BadField(path, absl::StrCat(Quoted(text.substr(at)),
                                       " would be printed as it is; ", remedy));
  }
  return absl::OkStatus();
}

// Refuses a `word` that the field called `name` can never have.
absl::Status CheckLaunchWord(absl::string_view path, absl::string_view name,
                             absl::string_view word) {
  if (FindLaunchField(name)->type() ==
          google::protobuf::FieldDescriptor::TYPE_BOOL &&
      word != "on" && word != "off") {
    return BadField(path, absl::StrCat(name, " is \"on\" or \"off\", never ",
                                       Quoted(word)));
  }
  return absl::OkStatus();
}

absl::Status CheckCondition(const std::string& path,
                            const v1::LaunchCondition& condition) {
  RETURN_IF_ERROR(CheckLaunchName(path + ".name", condition.name()));
  for (const std::string& word : condition.is()) {
    RETURN_IF_ERROR(CheckLaunchWord(path + ".is", condition.name(), word));
  }
  for (const std::string& word : condition.is_not()) {
    RETURN_IF_ERROR(CheckLaunchWord(path + ".is_not", condition.name(), word));
  }
  return absl::OkStatus();
}

// Adds the names in the flag's value to `used`.
absl::Status CheckLaunchFlag(const std::string& path,
                             const v1::LaunchFlag& flag,
                             std::vector<absl::string_view>& used) {
  if (flag.flag().empty() && flag.value().empty()) {
    return BadField(path, "needs a flag, a value or both");
  }
  std::vector<absl::string_view> names;
  const std::optional<std::string> rest =
      ExpandLaunchTemplate(flag.value(), [&](absl::string_view name) {
        names.push_back(name);
        return std::optional<std::string>("");
      });
  for (const absl::string_view name : names) {
    RETURN_IF_ERROR(CheckLaunchName(path + ".value", name));
    used.push_back(name);
  }
  RETURN_IF_ERROR(CheckNoBraces(path + ".value", rest.value_or(""),
                                "write a name as in {context_tokens}"));
  RETURN_IF_ERROR(CheckNoBraces(path + ".flag", flag.flag(), kOnlyInValue));
  RETURN_IF_ERROR(
      CheckNoBraces(path + ".otherwise", flag.otherwise(), kOnlyInValue));
  if (names.size() == 1) {
    for (const auto& spelling : InKeyOrder(flag.spellings())) {
      RETURN_IF_ERROR(
          CheckLaunchWord(path + ".spellings", names.front(), spelling.first));
    }
  }
  for (int i = 0; i < flag.when_size(); ++i) {
    RETURN_IF_ERROR(
        CheckCondition(absl::StrCat(path, ".when[", i, "]"), flag.when(i)));
  }
  return absl::OkStatus();
}

absl::Status CheckVariable(const std::string& path,
                           const v1::LaunchFlag& variable) {
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '_';
  };
  if (variable.flag().empty() || !absl::c_all_of(variable.flag(), in_name) ||
      variable.value().empty()) {
    return BadField(path,
                    "needs a value, and for its flag a name of letters, "
                    "digits and '_'");
  }
  return absl::OkStatus();
}

absl::Status CheckProgram(const v1::Launch& launch) {
  for (const std::string& word : launch.program()) {
    RETURN_IF_ERROR(CheckNoBraces("launch.program", word, kOnlyInValue));
  }
  // Only a path may have a space.
  const std::string& first = launch.program(0);
  if (absl::StrContains(first, ' ') && !absl::StrContains(first, '/')) {
    return BadField("launch.program",
                    R"(list its words one by one, as in ["vllm", "serve"])");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLaunch(const v1::Runtime& runtime) {
  if (!runtime.has_launch()) return absl::OkStatus();
  const v1::Launch& launch = runtime.launch();
  const bool scripted = launch.script() != v1::LAUNCH_SCRIPT_UNSPECIFIED;
  if (scripted != launch.program().empty() ||
      (scripted && launch.flags_size() + launch.launcher_size() > 0)) {
    return BadField("launch",
                    "give either a program and its flags, or a script");
  }
  std::vector<absl::string_view> used;
  for (int i = 0; i < launch.launcher_size(); ++i) {
    RETURN_IF_ERROR(CheckLaunchFlag(absl::StrCat("launch.launcher[", i, "]"),
                                    launch.launcher(i), used));
  }
  for (int i = 0; i < launch.flags_size(); ++i) {
    RETURN_IF_ERROR(CheckLaunchFlag(absl::StrCat("launch.flags[", i, "]"),
                                    launch.flags(i), used));
  }
  for (int i = 0; i < launch.variables_size(); ++i) {
    const std::string path = absl::StrCat("launch.variables[", i, "]");
    RETURN_IF_ERROR(CheckVariable(path, launch.variables(i)));
    RETURN_IF_ERROR(CheckLaunchFlag(path, launch.variables(i), used));
  }
  if (scripted) return absl::OkStatus();
  RETURN_IF_ERROR(CheckProgram(launch));
  if (!absl::c_linear_search(used, "file")) {
    return BadField("launch",
                    "no flag names the model with {file}; an overlay's flags "
                    "replace the whole table");
  }
  if (runtime.port() == 0 &&
      (absl::c_linear_search(used, "port") || !launch.containers().empty())) {
    return BadField("launch",
                    "its {port} or containers need the runtime's port");
  }
  return absl::OkStatus();
}

void CompleteRuntime(v1::Runtime& runtime) {
  if (runtime.name().empty()) runtime.set_name(runtime.id());
  if (!runtime.has_rules()) return;
  // An overlay may be older than these fields. It then means what its format
  // implied: that an engine which loads GGUF works as llama.cpp does.
  v1::EngineRules& rules = *runtime.mutable_rules();
  const bool loads_gguf = rules.format() == v1::WEIGHT_FORMAT_GGUF;
  if (!rules.has_flash_attention_optional()) {
    rules.set_flash_attention_optional(loads_gguf);
  }
  if (rules.compute_buffers() == v1::COMPUTE_BUFFERS_UNSPECIFIED) {
    rules.set_compute_buffers(loads_gguf ? v1::COMPUTE_BUFFERS_GRAPH
                                         : v1::COMPUTE_BUFFERS_ACTIVATIONS);
  }
}

}  // namespace fitmatrix
