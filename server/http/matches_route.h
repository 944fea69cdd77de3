// GET /matches, which the pages' search boxes call. It is not part of the API.

#ifndef FITMATRIX_SERVER_HTTP_MATCHES_ROUTE_H_
#define FITMATRIX_SERVER_HTTP_MATCHES_ROUTE_H_

#include "catalog/catalog.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// Returns the NameMatches of the `model` in `query`, or else of its `hardware`,
// as the `Matches` of assets/scripts/types.js.
HttpResponse MatchesResponse(const Catalog& catalog,
                             const QueryParameters& query);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_MATCHES_ROUTE_H_
