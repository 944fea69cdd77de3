// Turns a response into the bytes that go to the client.

#ifndef FITMATRIX_SERVER_HTTP_WIRE_RESPONSE_WRITER_H_
#define FITMATRIX_SERVER_HTTP_WIRE_RESPONSE_WRITER_H_

#include <string>

#include "absl/strings/string_view.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// What a request asks of its response's form.
struct ResponseStyle {
  bool is_head = false;
  bool accepts_gzip = false;
  bool keeps_alive = false;  // Whether the connection takes another request.
};

struct EncodedResponse {
  std::string head;
  std::string body;
  bool keeps_alive = false;
};

// Adds the default headers, and compresses the body if that is accepted.
EncodedResponse EncodeResponse(HttpResponse response,
                               const ResponseStyle& style);

// Every response begins with it.
inline constexpr char kFirstResponseByte = 'H';

inline constexpr absl::string_view kContinueResponse =
    "HTTP/1.1 100 Continue\r\n\r\n";

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_WIRE_RESPONSE_WRITER_H_
