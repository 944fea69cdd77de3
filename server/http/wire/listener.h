// Speaks HTTP/1.1 on one port through Boost.Beast and Asio, and hands on each
// whole request. It knows no routes.
//
// One thread serves every connection and waits for none, so an idle or slow
// client costs only its buffer. Handlers run on a few others.

#ifndef FITMATRIX_SERVER_HTTP_WIRE_LISTENER_H_
#define FITMATRIX_SERVER_HTTP_WIRE_LISTENER_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/core/address.h"
#include "server/core/memory_budget.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

struct HttpListenerOptions {
  // Tried first, on the listener's own thread, so it must not wait. What it
  // answers queues behind no other request.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> quick_handler;
  // Called on several threads at once. It may respond after it has returned.
  std::function<void(HttpRequest, HttpResponder)> handler;
  int handler_thread_count = 1;

  // For the bodies of requests and responses. It must outlive the listener.
  MemoryBudget* memory = nullptr;
  size_t max_body_bytes = 0;
  // One more closes the connection that has waited longest for a request. At
  // most a quarter of the process's file descriptors are used.
  size_t max_connection_count = 1;

  // To send a whole request, and again to take its response.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  // Between requests. It is past the minute for which proxies often keep a
  // connection, so that they close it first.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds(75);
  // After this, a connection's next response is its last.
  std::chrono::milliseconds max_age = std::chrono::hours(1);
};

class HttpListener {
 public:
  // As HttpServer::Start().
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(
      const Address& address, HttpListenerOptions options);

  // Closes the port, and waits only for requests that a handler has, giving
  // each response a second to be taken.
  virtual ~HttpListener() = default;

  virtual const std::string& address() const = 0;
  virtual int port() const = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_WIRE_LISTENER_H_
