#include "server/http/pages.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "catalog/base/text_file.h"
#include "catalog/named_quant.h"
#include "server/http/choices.h"
#include "server/http/page_address.h"

namespace fitmatrix {
namespace {

constexpr absl::string_view kHomeLead =
    "Pick a language model and your hardware, for the memory that it needs, "
    "its speed and what would be better.";

// The search boxes, holding what `typed` has, over `body`.
HttpResponse SearchPage(int status, absl::string_view title,
                        absl::string_view lead, const PagePair& typed,
                        const Markup& body) {
  const auto id = [](const PageName& name) {
    return Markup(name.found() ? name.asked_as() : "");
  };
  return PageResponse(
      PageKind::kFull, status, title,
      Markup::Fill("home", {{"title", Markup(title)},
                            {"lead", Markup(lead)},
                            {"model_id", id(typed.model)},
                            {"model_name", Markup(typed.model.name)},
                            {"hardware_id", id(typed.hardware)},
                            {"hardware_name", Markup(typed.hardware.name)},
                            {"body", body}}));
}

// The pair of which only `name` is given.
PagePair PairOfOne(const PageName& name) {
  return name.kind == EntryKind::kModel ? PagePair{.model = name}
                                        : PagePair{.hardware = name};
}

HttpResponse ChoicePage(const Choices& choices, PageKind kind,
                        const PagePair& typed = {}) {
  if (kind == PageKind::kFull) {
    return SearchPage(choices.status(), choices.title(), "", typed,
                      Markup::Fill("choose", {{"groups", choices.groups()}}));
  }
  return PageResponse(
      kind, choices.status(), choices.title(),
      Markup::Fill("choose_card", {{"title", Markup(choices.title())},
                                   {"groups", choices.groups()}}));
}

// The page for an address with one name where there should be two.
HttpResponse UnpairedPage(const Catalog& catalog, PageKind kind,
                          absl::string_view text) {
  Choices choices(NameMatch::kUnknown);
  choices.Add("The address should end in <model>-on-<hardware>.");
  // The lists may not be framed, so a card has nowhere to point.
  if (kind == PageKind::kCard || text.empty()) return ChoicePage(choices, kind);
  PageName given = FindPageName(catalog, EntryKind::kHardware, text);
  if (given.match == NameMatch::kUnknown) {
    given = FindPageName(catalog, EntryKind::kModel, text);
  }
  if (given.found()) {
    choices.Add("See everything for:",
                ChoiceItem(ListLink(given, {}), given.name, given.note));
  } else {
    choices.AddMatches(catalog, given, [](const PageName& entry) {
      return ListLink(entry, {});
    });
  }
  return ChoicePage(choices, kind, PairOfOne(given));
}

HttpResponse UnresolvedPairPage(const Catalog& catalog, PageKind kind,
                                const PagePair& pair,
                                const QueryParameters& query) {
  Choices choices;
  if (!pair.model.found()) {
    choices.AddMatches(catalog, pair.model, [&](const PageName& entry) {
      return PairLink(kind, entry.asked_as(), pair.hardware.id, query);
    });
  }
  if (!pair.hardware.found()) {
    choices.AddMatches(catalog, pair.hardware, [&](const PageName& entry) {
      return PairLink(kind, pair.model.asked_as(), entry.id, query);
    });
  }
  return ChoicePage(choices, kind, pair);
}

std::string PairTitle(const PagePair& pair) {
  return absl::StrCat(pair.model.name, " on ", pair.hardware.name);
}

absl::string_view QueryValue(const QueryParameters& query, const char* name) {
  const auto found = query.find(name);
  return found == query.end() ? absl::string_view() : found->second;
}

HttpResponse RedirectTo(const std::string& link) {
  return {.status = 302,
          .content_type = "text/plain",
          .headers = {{"Location", link}}};
}

HttpResponse ListingPage(const Catalog& catalog, const PageName& given,
                         QueryParameters query) {
  if (given.name_with_quant.empty()) {
    const absl::string_view listed =
        given.kind == EntryKind::kModel ? "Hardware" : "Models";
    return SearchPage(200, absl::StrCat(listed, " for ", given.name), "",
                      PairOfOne(given), Markup::Fill("list"));
  }
  // A list has its quant as a setting, where it can be seen and changed.
  const v1::Model& model = catalog.contents().models(
      catalog.Candidates(EntryKind::kModel, given.id).front());
  const std::optional<NamedQuant> quant =
      QuantInName(catalog, model, given.name_with_quant);
  if (quant && !query.contains("quant"))
    query.emplace("quant", catalog.contents().quants(quant->index).id());
  return RedirectTo(ListLink(given, std::move(query)));
}

}  // namespace

HttpResponse HomePage(const Catalog& catalog, const QueryParameters& query) {
  const absl::string_view model = QueryValue(query, "model");
  const absl::string_view hardware = QueryValue(query, "hardware");
  if (model.empty() && hardware.empty())
    return SearchPage(200, "Will it run, and how fast?", kHomeLead, {}, {});
  if (!model.empty() && !hardware.empty()) {
    QueryParameters rest = query;
    rest.erase("model");
    rest.erase("hardware");
    return RedirectTo(PairLink(PageKind::kFull, model, hardware, rest));
  }
  const PageName given =
      model.empty() ? FindPageName(catalog, EntryKind::kHardware, hardware)
                    : FindPageName(catalog, EntryKind::kModel, model);
  if (given.found()) return ListingPage(catalog, given, query);
  Choices choices;
  choices.AddMatches(catalog, given, [&](const PageName& entry) {
    return ListLink(entry, query);
  });
  return ChoicePage(choices, PageKind::kFull, PairOfOne(given));
}

HttpResponse PairPage(const Catalog& catalog, PageKind kind,
                      absl::string_view pair, const QueryParameters& query) {
  pair = absl::StripSuffix(pair, "/");
  const std::vector<PagePair> readings = PairReadings(catalog, pair);
  if (readings.empty()) return UnpairedPage(catalog, kind, pair);
  const PagePair& best = readings.front();
  if (!best.found()) return UnresolvedPairPage(catalog, kind, best, query);
  if (readings.size() > 1 && readings[1].found()) {
    Markup items;
    for (const PagePair& reading : readings) {
      if (!reading.found()) break;
      items.Append(ChoiceItem(
          PairLink(kind, reading.model.asked_as(), reading.hardware.id, query),
          PairTitle(reading),
          absl::StrCat(reading.model.id, ", ", reading.hardware.id)));
    }
    Choices choices;
    choices.Add("The address can be read in several ways:", items);
    return ChoicePage(choices, kind);
  }
  return PageResponse(
      kind, 200, PairTitle(best),
      Markup::Fill(kind == PageKind::kCard ? "embed" : "report",
                   {{"model_id", Markup(best.model.asked_as())},
                    {"model_name", Markup(best.model.name)},
                    {"hardware_id", Markup(best.hardware.id)},
                    {"hardware_name", Markup(best.hardware.name)}}));
}

HttpResponse MissingPage(absl::string_view path) {
  Choices choices(NameMatch::kUnknown);
  choices.Add(absl::StrCat("There is no page at ", Quoted(path), "."));
  return ChoicePage(choices, PageKind::kFull);
}

}  // namespace fitmatrix
