// Beast parses the message. It is given the head only once that is whole, since
// it would bound each piece of a trickled one and not their sum.

#include "server/http/wire/request_reader.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "boost/beast/http/parser.hpp"
#include "boost/beast/http/rfc7230.hpp"
#include "boost/beast/http/string_body.hpp"

namespace fitmatrix {
namespace {

namespace http = boost::beast::http;

// The request line, or one header.
constexpr size_t kMaxLineBytes = 8 << 10;
// Those together. It also bounds a chunk's own header, and the trailers.
constexpr size_t kMaxHeadBytes = 32 << 10;

HttpResponse Refusal(int http_status, absl::string_view message) {
  return JsonError(http_status, absl::InvalidArgumentError(message));
}

HttpResponse NotHttp() {
  return Refusal(400, absl::StrCat("the request is not valid HTTP/1.1, or one "
                                   "of its headers is past ",
                                   kMaxLineBytes, " bytes"));
}

HttpResponse BodyTooLong(size_t limit) {
  return JsonError(413, absl::ResourceExhaustedError(
                            absl::StrCat("the body is past max_request_bytes (",
                                         limit, "); split the request")));
}

// `head` may be only the start of one.
std::optional<HttpResponse> CheckHeadSize(absl::string_view head) {
  if (std::min(head.find('\n'), head.size()) >= kMaxLineBytes) {
    return Refusal(414, absl::StrCat("the request line is past ", kMaxLineBytes,
                                     " bytes; POST the request as JSON"));
  }
  for (const absl::string_view line : absl::StrSplit(head, '\n')) {
    if (line.size() >= kMaxLineBytes) return NotHttp();
  }
  if (head.size() <= kMaxHeadBytes) return std::nullopt;
  return Refusal(
      431, absl::StrCat("the headers are past ", kMaxHeadBytes, " bytes"));
}

bool AcceptsGzip(boost::beast::string_view codings) {
  for (const auto& [name, parameters] : http::ext_list(codings)) {
    if (!boost::beast::iequals(name, "gzip")) continue;
    double weight = 1;
    return parameters.begin() == parameters.end() ||
           !absl::SimpleAtod(std::string(parameters.begin()->second),
                             &weight) ||
           weight > 0;
  }
  return false;
}

// A stray percent sign stands for itself, as people type such addresses.
std::string PercentDecoded(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() &&
        absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      decoded += absl::HexStringToBytes(text.substr(i + 1, 2));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

// Sets the path and query of `request` from the target of a request line.
void DecodeTarget(absl::string_view target, HttpRequest& request) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(
      target.substr(0, target.find('#')), absl::MaxSplits('?', 1));
  request.path = PercentDecoded(parts.first);
  absl::flat_hash_set<absl::string_view> seen;
  for (const absl::string_view parameter : absl::StrSplit(parts.second, '&')) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(
        absl::StrReplaceAll(parameter, {{"+", " "}}), absl::MaxSplits('=', 1));
    // Saying the same thing twice is no conflict.
    if (pair.first.empty() || !seen.insert(parameter).second) continue;
    request.query.emplace(PercentDecoded(pair.first),
                          PercentDecoded(pair.second));
  }
}

}  // namespace

struct RequestReader::Body {
  http::request_parser<http::string_body> parser;
  HttpRequest request;
  size_t wire_bytes = 0;  // With the framing of its chunks.
};

RequestReader::RequestReader(size_t max_body_bytes)
    : max_body_bytes_(max_body_bytes) {}

RequestReader::~RequestReader() = default;

void RequestReader::Add(absl::string_view bytes) {
  // Some clients follow a body with a blank line.
  if (!has_begun())
    bytes.remove_prefix(
        std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
  unread_.append(bytes.data(), bytes.size());
}

RequestReader::Result RequestReader::Next() {
  if (body_ == nullptr) {
    if (auto refusal = ReadHead()) return *std::move(refusal);
    if (body_ == nullptr) return {};
  }
  if (auto refusal = ReadBody()) return *std::move(refusal);
  if (!body_->parser.is_done()) return {};
  HttpRequest request = std::move(body_->request);
  auto& message = body_->parser.get();
  DecodeTarget({message.target().data(), message.target().size()}, request);
  request.body = std::move(message.body());
  const std::string next = std::move(unread_);
  Abandon();
  Add(next);
  return request;
}

void RequestReader::Abandon() {
  std::string().swap(unread_);
  searched_count_ = 0;
  body_.reset();
  wishes_to_continue_ = false;
}

bool RequestReader::is_full() const { return unread_.size() > kMaxHeadBytes; }

size_t RequestReader::held_bytes() const {
  return unread_.size() +
         (body_ == nullptr ? 0 : body_->parser.get().body().size());
}

std::optional<HttpResponse> RequestReader::ReadHead() {
  if (unread_.empty()) return std::nullopt;
  // A TLS handshake, say, would otherwise wait for its time to run out.
  if (!absl::ascii_isalpha(unread_.front())) return NotHttp();
  const size_t from = searched_count_ - std::min<size_t>(searched_count_, 3);
  const size_t end = unread_.find("\r\n\r\n", from);
  if (end == std::string::npos) {
    searched_count_ = unread_.size();
    if (unread_.find("\n\n", from) != std::string::npos) return NotHttp();
    return is_full() ? CheckHeadSize(unread_) : std::nullopt;
  }
  const absl::string_view head = absl::string_view(unread_).substr(0, end + 4);
  if (auto refusal = CheckHeadSize(head)) return refusal;

  auto body = std::make_unique<Body>();
  body->parser.header_limit(kMaxHeadBytes);
  body->parser.body_limit(max_body_bytes_);
  boost::system::error_code error;
  unread_.erase(0, body->parser.put(
                       boost::asio::buffer(head.data(), head.size()), error));
  if (error == http::error::body_limit) return BodyTooLong(max_body_bytes_);
  if (error || !body->parser.is_header_done()) return NotHttp();
  auto& message = body->parser.get();
  const bool is_head = message.method() == http::verb::head;
  if (message.method() == http::verb::post &&
      message.count(http::field::content_encoding) > 0) {
    return Refusal(415, "Content-Encoding: send the body uncompressed");
  }
  body->request.method = is_head ? "GET" : std::string(message.method_string());

  body->request.if_none_match = message[http::field::if_none_match];
  style_ = {.is_head = is_head,
            .accepts_gzip = AcceptsGzip(message[http::field::accept_encoding]),
            .keeps_alive = body->parser.keep_alive()};
  wishes_to_continue_ =
      boost::beast::iequals(message[http::field::expect], "100-continue");
  // Thousands of tiny headers take far more than their size.
  message.clear();
  body->parser.eager(true);
  body_ = std::move(body);
  return std::nullopt;
}

std::optional<HttpResponse> RequestReader::ReadBody() {
  while (!body_->parser.is_done() && !unread_.empty()) {
    // Beast throws at a trailer of 64 KiB, so it never sees so much at once.
    boost::system::error_code error;
    const size_t count =
        body_->parser.put(boost::asio::buffer(unread_, kMaxHeadBytes), error);
    unread_.erase(0, count);
    body_->wire_bytes += count;
    if (error == http::error::body_limit ||
        body_->wire_bytes > (2 * max_body_bytes_) + kMaxHeadBytes) {
      return BodyTooLong(max_body_bytes_);
    }
    if (error && error != http::error::need_more) return NotHttp();
    if (count == 0) return is_full() ? std::optional(NotHttp()) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace fitmatrix
