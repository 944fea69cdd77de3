// Turns the bytes of one connection into requests, within the limits that
// docs/http.md lists. It knows no sockets or clocks.

#ifndef FITMATRIX_SERVER_HTTP_WIRE_REQUEST_READER_H_
#define FITMATRIX_SERVER_HTTP_WIRE_REQUEST_READER_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/string_view.h"
#include "server/http/wire/http_message.h"
#include "server/http/wire/response_writer.h"

namespace fitmatrix {

class RequestReader {
 public:
  // Nothing yet; a whole request, but for its caller; or a refusal, after which
  // the connection's bytes mean nothing more.
  using Result = std::variant<std::monostate, HttpRequest, HttpResponse>;

  explicit RequestReader(size_t max_body_bytes);
  ~RequestReader();

  void Add(absl::string_view bytes);
  Result Next();
  // Frees all that it holds.
  void Abandon();

  // Whether some of the next request has come.
  bool has_begun() const { return body_ != nullptr || !unread_.empty(); }
  // Whether to call Next() before adding more.
  bool is_full() const;
  // Of the request that is under way.
  size_t held_bytes() const;
  // True once for a client that waits to be told to send its body.
  bool TakeWishToContinue() {
    return std::exchange(wishes_to_continue_, false);
  }
  // How the last request wants its response.
  const ResponseStyle& style() const { return style_; }

 private:
  struct Body;

  // Each returns any refusal.
  std::optional<HttpResponse> ReadHead();
  std::optional<HttpResponse> ReadBody();

  const size_t max_body_bytes_;
  std::string unread_;
  size_t searched_count_ = 0;   // Of those, known not to end the head.
  std::unique_ptr<Body> body_;  // Once the head is read.
  ResponseStyle style_;
  bool wishes_to_continue_ = false;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_WIRE_REQUEST_READER_H_
