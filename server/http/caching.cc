#include "server/http/caching.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/fingerprint.h"
#include "engine/sweep/engine_version.h"
#include "server/core/call.h"

namespace fitmatrix {
namespace {

// With its quotes. The address goes in as a hash, so none of a user's text
// reaches a header.
std::string EntityTagOf(const HttpRequest& request,
                        const std::string& catalog_version) {
  std::string address = request.path;
  for (const auto& [name, value] : request.query) {
    absl::StrAppend(&address, " ", name.size(), ":", name);
    absl::StrAppend(&address, " ", value.size(), ":", value);
  }
  return absl::StrCat("\"", catalog_version, "-", EngineVersion(), "-",
                      absl::Hex(Fingerprint(address), absl::kZeroPad16), "\"");
}

}  // namespace

std::optional<HttpResponse> NotModified(const HttpRequest& request,
                                        const std::string& catalog_version) {
  // The header is a list of tags, and whether they are weak does not matter.
  if (request.method != "GET" ||
      !absl::StrContains(request.if_none_match,
                         EntityTagOf(request, catalog_version))) {
    return std::nullopt;
  }
  HttpResponse response = {.status = 304, .content_type = "application/json"};
  AddCacheHeaders(request, catalog_version, response);
  return response;
}

void AddCacheHeaders(const HttpRequest& request,
                     const std::string& catalog_version,
                     HttpResponse& response) {
  response.headers[kCatalogVersionHeader] = catalog_version;
  response.headers[kEngineVersionHeader] = EngineVersion();
  if (request.method != "GET") return;
  // Weak, since the same answer may be sent compressed or not.
  response.headers["ETag"] = "W/" + EntityTagOf(request, catalog_version);
  // It may be kept, but a reload can outdate it at any time.
  response.headers["Cache-Control"] = "no-cache";
}

}  // namespace fitmatrix
