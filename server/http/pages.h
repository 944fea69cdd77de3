// The pages. The server resolves the names in a page's address, so that a wrong
// one gets a true status; the page's script then fetches the figures.
//
// A name that several entries match is a 300 page of them, and an unknown one a
// 404 page of any that come near.

#ifndef FITMATRIX_SERVER_HTTP_PAGES_H_
#define FITMATRIX_SERVER_HTTP_PAGES_H_

#include "absl/strings/string_view.h"
#include "catalog/catalog.h"
#include "server/http/markup.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// The home page, which lists the counterparts of a `model` or `hardware` in
// `query`.
HttpResponse HomePage(const Catalog& catalog, const QueryParameters& query);

// The report or the card for `pair`, which is <model>-on-<hardware>.
HttpResponse PairPage(const Catalog& catalog, PageKind kind,
                      absl::string_view pair, const QueryParameters& query);

// The 404 page for an address that is no page's.
HttpResponse MissingPage(absl::string_view path);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_PAGES_H_
