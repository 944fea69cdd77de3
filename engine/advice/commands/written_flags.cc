#include "engine/advice/commands/written_flags.h"

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "catalog/launch_template.h"

namespace fitmatrix {
namespace {

// Quotes `word`, but for the shell variables that stand in it for a node's
// settings. Only those constants are ever left to the shell.
std::string QuoteAroundVariables(absl::string_view word) {
  if (word.empty()) return "";
  for (const absl::string_view variable :
       {kHeadAddressVariable, kNodeRankVariable}) {
    const size_t at = word.find(variable);
    if (at == absl::string_view::npos) continue;
    return absl::StrCat(
        QuoteAroundVariables(word.substr(0, at)), "\"", variable, "\"",
        QuoteAroundVariables(word.substr(at + variable.size())));
  }
  return ShellQuote(word);
}

}  // namespace

WrittenFlags::WrittenFlags(const CommandWriter& writer,
                           const NamedValues& values)
    : values_(values),
      device_(writer.current.hardware(),
              *writer.current.cell.device().architecture, writer.backend()) {
  const v1::Launch& launch = writer.runtime.launch();
  for (const v1::LaunchFlag& flag : launch.launcher()) Append(flag, launcher_);
  for (const v1::LaunchFlag& flag : launch.flags()) Append(flag, arguments_);
  for (const v1::LaunchFlag& variable : launch.variables()) {
    // The catalog allows no name that would need quoting.
    if (const std::optional<std::string> value = Take(variable))
      variables_.push_back(absl::StrCat(variable.flag(), "=", *value));
  }
}

bool WrittenFlags::Use(std::initializer_list<absl::string_view> names) const {
  return absl::c_find_first_of(names_, names) != names_.end();
}

void WrittenFlags::Append(const v1::LaunchFlag& flag, ShellLine& line) {
  const std::optional<std::string> value = Take(flag);
  if (!value.has_value()) return;
  if (!flag.flag().empty()) line.Words(flag.flag());
  if (!flag.value().empty()) line.Raw(*value);
}

std::optional<std::string> WrittenFlags::Take(const v1::LaunchFlag& flag) {
  if (!flag.hardware().empty() && !device_.MatchesAny(flag.hardware()))
    return std::nullopt;
  const size_t name_count = names_.size();
  std::optional<std::string> value;
  bool of_node = false;
  if (absl::c_all_of(flag.when(), [&](const auto& condition) {
        return Holds(condition, flag.value().empty());
      })) {
    value = ExpandLaunchTemplate(flag.value(), [&](absl::string_view name) {
      of_node |= name == "head_address" || name == "node_rank";
      return Spell(flag, name);
    });
    if (!value.has_value() && !flag.otherwise().empty())
      value = flag.otherwise();
  }
  if (!value.has_value()) {
    names_.resize(name_count);
    return std::nullopt;
  }
  return of_node ? QuoteAroundVariables(*value) : ShellQuote(*value);
}

bool WrittenFlags::Holds(const v1::LaunchCondition& condition, bool of_switch) {
  if ((of_switch && condition.min() == 0) || !condition.is().empty())
    names_.push_back(condition.name());
  const std::optional<std::string> value = values_.Find(condition.name());
  if (!value.has_value()) return false;
  const auto is_value = [&](absl::string_view word) {
    return absl::EqualsIgnoreCase(word, *value);
  };
  double number = 0;
  return (condition.is().empty() || absl::c_any_of(condition.is(), is_value)) &&
         absl::c_none_of(condition.is_not(), is_value) &&
         (condition.min() == 0 ||
          (absl::SimpleAtod(*value, &number) && number >= condition.min()));
}

std::optional<std::string> WrittenFlags::Spell(const v1::LaunchFlag& flag,
                                               absl::string_view name) {
  names_.push_back(name);
  std::optional<std::string> value = values_.Find(name);
  if (!value.has_value()) return value;
  const auto spelling = flag.spellings().find(*value);
  return spelling == flag.spellings().end() ? *value : spelling->second;
}

}  // namespace fitmatrix
