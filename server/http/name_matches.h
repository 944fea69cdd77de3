// Finds what someone may have meant by a model or by hardware. A search box's
// drop-down and the page of choices both show this, so they always agree.

#ifndef FITMATRIX_SERVER_HTTP_NAME_MATCHES_H_
#define FITMATRIX_SERVER_HTTP_NAME_MATCHES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "catalog/catalog.h"
#include "server/http/page_address.h"

namespace fitmatrix {

struct NameMatches {
  // kFound: the text names the first entry. kAmbiguous: each entry answers to
  // all of the text. kUnknown: the entries only come near it, if there are any.
  NameMatch match = NameMatch::kUnknown;
  // At most 500. Among equally good ones, the newest come first.
  std::vector<PageName> entries;
  // Why the text is no machine, where it reads like one.
  std::string problem;
};

// Empty text matches every entry, and text like no name matches none.
//
// REQUIRES: `kind` is kModel or kHardware.
NameMatches FindNameMatches(const Catalog& catalog, EntryKind kind,
                            absl::string_view text);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_NAME_MATCHES_H_
