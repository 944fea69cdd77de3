// What a page offers in place of the names that did not resolve.

#ifndef FITMATRIX_SERVER_HTTP_CHOICES_H_
#define FITMATRIX_SERVER_HTTP_CHOICES_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "catalog/catalog.h"
#include "server/http/markup.h"
#include "server/http/page_address.h"

namespace fitmatrix {

// One link, for `Choices::Add`.
Markup ChoiceItem(const std::string& link, absl::string_view name,
                  absl::string_view note);

// Groups of links, each under a sentence.
class Choices {
 public:
  // `match` is kUnknown if the address is wrong whatever its names are.
  explicit Choices(NameMatch match = NameMatch::kAmbiguous) : worst_(match) {}

  void Add(absl::string_view heading, const Markup& items = Markup());

  // Adds links to the entries that `given` may mean.
  void AddMatches(const Catalog& catalog, const PageName& given,
                  absl::FunctionRef<std::string(const PageName&)> link);

  // Those of the page that shows them.
  int status() const { return unknown() ? 404 : 300; }
  absl::string_view title() const {
    return unknown() ? "Not found" : "Which one do you mean?";
  }

  const Markup& groups() const { return groups_; }

 private:
  bool unknown() const { return worst_ == NameMatch::kUnknown; }

  NameMatch worst_;
  Markup groups_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_CHOICES_H_
