// The serving page, whose script fetches the plans for a model.

#ifndef FITMATRIX_SERVER_HTTP_SERVING_PAGE_H_
#define FITMATRIX_SERVER_HTTP_SERVING_PAGE_H_

#include "catalog/catalog.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// The page for the `model` in `query`, or one that asks for a model. A name
// that does not resolve gets the form over its choices, with their status.
HttpResponse ServingPage(const Catalog& catalog, const QueryParameters& query);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_SERVING_PAGE_H_
