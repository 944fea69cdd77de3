// A request and its response, free of the HTTP library's types.

#ifndef FITMATRIX_SERVER_HTTP_WIRE_HTTP_MESSAGE_H_
#define FITMATRIX_SERVER_HTTP_WIRE_HTTP_MESSAGE_H_

#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/core/call.h"

namespace fitmatrix {

// Decoded. The values of one name keep their order.
using QueryParameters = std::multimap<std::string, std::string>;

struct HttpRequest {
  std::string method;  // HEAD arrives as GET.
  std::string path;    // Decoded, so it may hold any byte.
  QueryParameters query;
  std::string body;
  std::string if_none_match;
  Caller caller;
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  std::string body;
  // These replace the defaults, which forbid loading anything and being framed.
  std::map<std::string, std::string> headers;
};

// Sends the response to one request. Call it once, on any thread.
using HttpResponder = std::function<void(HttpResponse)>;

// Returns `message` in protobuf's JSON mapping.
HttpResponse JsonResponse(const google::protobuf::Message& message);

// Returns {"error": {"code": 404, "status": "NOT_FOUND", "message": "..."}},
// with the HTTP status that stands for the error's code unless one is given.
HttpResponse JsonError(const absl::Status& error);
HttpResponse JsonError(int http_status, const absl::Status& error);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_WIRE_HTTP_MESSAGE_H_
