#include "server/http/wire/response_writer.h"

#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "boost/beast/http/message.hpp"
#include "boost/beast/http/write.hpp"
#include "server/core/gzip_writer.h"

namespace fitmatrix {
namespace {

std::optional<std::string> Gzipped(absl::string_view text) {
  std::string bytes;
  GzipWriter gzip([&](absl::string_view piece) {
    absl::StrAppend(&bytes, piece);
    return absl::OkStatus();
  });
  if (!gzip.Write(text).ok() || !gzip.Finish().ok()) return std::nullopt;
  return bytes;
}

}  // namespace

EncodedResponse EncodeResponse(HttpResponse response,
                               const ResponseStyle& style) {
  response.headers.insert({
      {"Content-Type", response.content_type},
      {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-store"},
      {"Vary", "Accept-Encoding"},
      {"Connection", style.keeps_alive ? "keep-alive" : "close"},
  });
  if (style.accepts_gzip && !response.body.empty()) {
    if (std::optional<std::string> gzipped = Gzipped(response.body)) {
      response.body = *std::move(gzipped);
      response.headers["Content-Encoding"] = "gzip";
    }
  }
  // There it would have to be the length of the body that is not sent.
  if (response.status != 304)
    response.headers["Content-Length"] = absl::StrCat(response.body.size());

  boost::beast::http::response_header<> header;
  header.result(response.status);
  for (const auto& [name, value] : response.headers) header.set(name, value);
  std::ostringstream head;
  head << header;
  return {.head = std::move(head).str(),
          .body = style.is_head ? "" : std::move(response.body),
          .keeps_alive = style.keeps_alive};
}

}  // namespace fitmatrix
