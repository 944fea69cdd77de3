#include "server/http/wire/http_message.h"

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/text_file.h"
#include "server/core/json_writer.h"

namespace fitmatrix {
namespace {

// A parser's message can quote as much as it was sent.
constexpr size_t kMaxErrorBytes = 2000;

// The mapping of google/rpc/code.proto.
int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

// Returns `message` cut short, and as the valid UTF-8 that JSON requires.
std::string ErrorText(absl::string_view message) {
  const absl::string_view start = message.substr(0, kMaxErrorBytes);
  return absl::StrCat(DecodeText(start).value_or(Quoted(start)),
                      start.size() < message.size() ? "..." : "");
}

}  // namespace

HttpResponse JsonResponse(const google::protobuf::Message& message) {
  HttpResponse response = {.content_type = "application/json"};
  AppendJson(message, response.body);
  response.body += '\n';
  return response;
}

HttpResponse JsonError(const absl::Status& error) {
  return JsonError(HttpStatusOf(error.code()), error);
}

HttpResponse JsonError(int http_status, const absl::Status& error) {
  std::string body =
      absl::StrCat(R"({"error":{"code":)", http_status, R"(,"status":")",
                   absl::StatusCodeToString(error.code()), R"(","message":)");
  AppendJsonString(ErrorText(error.message()), body);
  return {.status = http_status,
          .content_type = "application/json",
          .body = body + "}}\n"};
}

}  // namespace fitmatrix
