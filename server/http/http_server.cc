#include "server/http/http_server.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "catalog/base/status.h"
#include "server/http/http_message.h"
#include "server/http/json_routes.h"
#include "server/http/listener.h"
#include "server/http/markup.h"
#include "server/http/matches_route.h"
#include "server/http/pages.h"
#include "server/http/serving_page.h"

namespace fitmatrix {
namespace {

// Returns the refusal of a method that the path does not take.
std::optional<HttpResponse> CheckHttpMethod(const HttpRequest& request) {
  const bool takes_both = request.path == "/v1/evaluate" ||
                          request.path == "/v1/matrix" ||
                          request.path == "/v1/plan";
  // A query cannot hold a list of requests.
  const std::string allowed = request.path == "/v1/batch" ? "POST"
                              : takes_both                ? "GET, HEAD, POST"
                                                          : "GET, HEAD";
  if (absl::c_linear_search(absl::StrSplit(allowed, ", "), request.method))
    return std::nullopt;
  HttpResponse response = JsonError(
      405, absl::UnimplementedError(absl::StrCat("this address takes ", allowed,
                                                 ", not ", request.method)));
  response.headers["Allow"] = allowed;
  return response;
}

HttpResponse RouteHttp(const HttpRequest& request, Service& service) {
  if (auto refusal = CheckHttpMethod(request)) return *std::move(refusal);
  absl::string_view path = request.path;
  if (absl::StartsWith(path, "/v1/")) return ServeJson(request, service);
  if (path == "/healthz") {
    const bool serving = service.serving();
    return {.status = serving ? 200 : 503,
            .content_type = "text/plain; charset=utf-8",
            .body = serving ? "SERVING\n" : "NOT_SERVING\n"};
  }
  if (path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = service.MetricsText()};
  }
  if (absl::ConsumePrefix(&path, "/assets/")) {
    auto asset = AssetResponse(path, request.if_none_match);
    return asset ? *std::move(asset) : MissingPage(request.path);
  }
  const std::shared_ptr<const Engine> engine = service.engine();
  if (path == "/") return HomePage(engine->catalog(), request.query);
  if (path == "/serve") return ServingPage(engine->catalog(), request.query);
  if (path == "/matches")
    return MatchesResponse(engine->catalog(), request.query);
  if (absl::ConsumePrefix(&path, "/can-run/")) {
    return PairPage(engine->catalog(), PageKind::kFull, path, request.query);
  }
  if (absl::ConsumePrefix(&path, "/embed/")) {
    return PairPage(engine->catalog(), PageKind::kCard, path, request.query);
  }
  return MissingPage(path);
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const Address& address, Service& service) {
  HttpListenerOptions options = {
      .handler =
          [&service](const HttpRequest& request) {
            return RouteHttp(request, service);
          },
      .max_body_bytes = static_cast<size_t>(service.limits().max_request_bytes),
  };
  ASSIGN_OR_RETURN(auto listener,
                   HttpListener::Start(address, std::move(options)));
  return absl::WrapUnique(new HttpServer(std::move(listener)));
}

HttpServer::HttpServer(std::unique_ptr<HttpListener> listener)
    : listener_(std::move(listener)) {}

HttpServer::~HttpServer() = default;

const std::string& HttpServer::address() const { return listener_->address(); }

int HttpServer::port() const { return listener_->port(); }

}  // namespace fitmatrix
