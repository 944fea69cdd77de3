// Lets a client keep an answer for as long as the catalog and the engine stay
// the same, since nothing else can change it.

#ifndef FITMATRIX_SERVER_HTTP_CACHING_H_
#define FITMATRIX_SERVER_HTTP_CACHING_H_

#include <optional>
#include <string>

#include "server/http/wire/http_message.h"

namespace fitmatrix {

// Returns the 304 for a GET whose sender has what this catalog would answer,
// which then need not be worked out.
std::optional<HttpResponse> NotModified(const HttpRequest& request,
                                        const std::string& catalog_version);

// Adds the headers that name the versions that answered `request` and, if that
// is a GET, the answer's ETag.
void AddCacheHeaders(const HttpRequest& request,
                     const std::string& catalog_version,
                     HttpResponse& response);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_CACHING_H_
