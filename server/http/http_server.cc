#include "server/http/http_server.h"

#include <chrono>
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
#include "server/http/json_routes.h"
#include "server/http/markup.h"
#include "server/http/matches_route.h"
#include "server/http/pages.h"
#include "server/http/serving_page.h"
#include "server/http/wire/http_message.h"
#include "server/http/wire/listener.h"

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

// Probes get their answers however busy the server is.
std::optional<HttpResponse> RouteProbe(const HttpRequest& request,
                                       const Service& service) {
  if (auto refusal = CheckHttpMethod(request)) return refusal;
  const std::string& path = request.path;
  if (path == "/healthz") {
    const bool serving = service.serving();
    return HttpResponse{.status = serving ? 200 : 503,
                        .content_type = "text/plain; charset=utf-8",
                        .body = serving ? "SERVING\n" : "NOT_SERVING\n"};
  }
  if (path == "/metrics") {
    return HttpResponse{
        .content_type = "text/plain; version=0.0.4; charset=utf-8",
        .body = service.MetricsText()};
  }
  return std::nullopt;
}

HttpResponse RoutePage(const HttpRequest& request, const Service& service) {
  absl::string_view path = request.path;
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
  const Limits& limits = service.limits();
  HttpListenerOptions options = {
      .quick_handler =
          [&service](const HttpRequest& request) {
            return RouteProbe(request, service);
          },
      .handler =
          [&service](HttpRequest request, HttpResponder respond) {
            if (!absl::StartsWith(request.path, "/v1/"))
              return respond(RoutePage(request, service));
            ServeJson(std::move(request), service, std::move(respond));
          },
      // None waits for a sweep. The spare ones let a page past a long body.
      .handler_thread_count = service.thread_count() + 2,
      .memory = &service.memory(),
      .max_body_bytes = static_cast<size_t>(limits.max_request_bytes),
      .max_connection_count = static_cast<size_t>(limits.max_http_connections),
      .max_age = std::chrono::seconds(limits.max_connection_age_seconds),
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
