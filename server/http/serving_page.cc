#include "server/http/serving_page.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "server/http/choices.h"
#include "server/http/markup.h"
#include "server/http/page_address.h"

namespace fitmatrix {
namespace {

// The form, holding `model`, over any `choices` for it.
HttpResponse ServingForm(int status, absl::string_view title,
                         const PageName& model = {},
                         const Markup& choices = Markup()) {
  return PageResponse(
      PageKind::kFull, status, title,
      Markup::Fill("serving",
                   {{"title", Markup(title)},
                    {"model_id", Markup(model.found() ? model.asked_as() : "")},
                    {"model_name", Markup(model.name)},
                    {"choices", choices}}));
}

}  // namespace

HttpResponse ServingPage(const Catalog& catalog, const QueryParameters& query) {
  const auto given = query.find("model");
  if (given == query.end() || given->second.empty())
    return ServingForm(200, "Serve a model to many users");
  const PageName model =
      FindPageName(catalog, EntryKind::kModel, given->second);
  if (model.found())
    return ServingForm(200, absl::StrCat("Serving ", model.name), model);
  Choices choices;
  choices.AddMatches(catalog, model, [&](const PageName& entry) {
    return ServingLink(entry, query);
  });
  return ServingForm(choices.status(), choices.title(), model,
                     Markup::Fill("choose", {{"groups", choices.groups()}}));
}

}  // namespace fitmatrix
