#include "server/http/serving_page.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "server/http/markup.h"
#include "server/http/page_address.h"
#include "server/http/pages.h"

namespace fitmatrix {
namespace {

HttpResponse ServingForm(const std::string& title, const std::string& model_id,
                         const std::string& model_name) {
  return PageResponse(
      PageKind::kFull, 200, title,
      Markup::Fill("serving", {{"title", Markup(title)},
                               {"model_id", Markup(model_id)},
                               {"model_name", Markup(model_name)}}));
}

}  // namespace

HttpResponse ServingPage(const Catalog& catalog, const QueryParameters& query) {
  const auto given = query.find("model");
  if (given == query.end() || given->second.empty())
    return ServingForm("Serve a model to many users", "", "");
  const PageName model =
      FindPageName(catalog, EntryKind::kModel, given->second);
  if (!model.found()) return HomePage(catalog, {{"model", given->second}});
  return ServingForm(absl::StrCat("Serving ", model.name), model.asked_as(),
                     model.name);
}

}  // namespace fitmatrix
