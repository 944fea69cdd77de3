#include "server/http/choices.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/text_file.h"
#include "server/http/name_matches.h"

namespace fitmatrix {

Markup ChoiceItem(const std::string& link, absl::string_view name,
                  absl::string_view note) {
  return Markup::Fill(
      "choice",
      {{"link", Markup(link)}, {"name", Markup(name)}, {"note", Markup(note)}});
}

void Choices::Add(absl::string_view heading, const Markup& items) {
  groups_.Append(Markup::Fill(
      "choices", {{"heading", Markup(heading)}, {"items", items}}));
}

void Choices::AddMatches(const Catalog& catalog, const PageName& given,
                         absl::FunctionRef<std::string(const PageName&)> link) {
  const NameMatches found =
      given.name.empty() ? NameMatches()
                         : FindNameMatches(catalog, given.kind, given.name);
  worst_ = std::min(worst_, found.match);
  Markup items;
  for (const PageName& entry : found.entries)
    items.Append(ChoiceItem(link(entry), entry.name, entry.note));
  if (found.match != NameMatch::kUnknown) {
    Add(absl::StrCat("These match ", Quoted(given.name), ":"), items);
    return;
  }
  const bool is_model = given.kind == EntryKind::kModel;
  Add(absl::StrCat(
          found.problem.empty()
              ? absl::StrCat("No ", is_model ? "model" : "device",
                             " in the catalog is called ", Quoted(given.name))
              : found.problem,
          found.entries.empty() ? "." : ". These come nearest:"),
      items);
  groups_.Append(Markup::Fill(is_model ? "unknown_model" : "unknown_hardware"));
}

}  // namespace fitmatrix
