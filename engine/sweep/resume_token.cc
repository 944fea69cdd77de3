// A token is seven big-endian 64-bit words in URL-safe base64: hashes of the
// engine, the catalog and the request; the last key; the count of rows; and a
// hash of those six.

#include "engine/sweep/resume_token.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/fingerprint.h"
#include "engine/sweep/engine_version.h"

namespace fitmatrix {
namespace {

constexpr size_t kTokenWordCount = 7;
constexpr size_t kWordBytes = sizeof(uint64_t);

uint64_t EngineHash() { return Fingerprint(EngineVersion()); }

std::string PackWords(std::initializer_list<uint64_t> words) {
  std::string bytes;
  for (const uint64_t word : words) {
    for (int shift = 56; shift >= 0; shift -= 8) {
      bytes.push_back(static_cast<char>(word >> shift));
    }
  }
  return bytes;
}

uint64_t HashWithoutToken(const v1::EvaluateMatrixRequest& request) {
  // Thousands of custom entries are slow to copy.
  if (request.resume_token().empty()) return Fingerprint(request);
  v1::EvaluateMatrixRequest first = request;
  first.clear_resume_token();
  return Fingerprint(first);
}

absl::Status RefuseToken(absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(
      "resume_token: ", cause, "; start the stream again without it"));
}

}  // namespace

ResumeTokens::ResumeTokens(const v1::EvaluateMatrixRequest& request,
                           absl::string_view catalog_version)
    : request_hash_(HashWithoutToken(request)),
      catalog_hash_(Fingerprint(catalog_version)),
      offset_(request.offset()),
      limit_(request.limit()) {}

std::string ResumeTokens::Write(const StreamPosition& position) const {
  const std::string bytes = PackWords(
      {EngineHash(), catalog_hash_, request_hash_, position.last_key.order,
       position.last_key.index, static_cast<uint64_t>(position.row_count)});
  return absl::WebSafeBase64Escape(bytes + PackWords({Fingerprint(bytes)}));
}

absl::StatusOr<StreamPosition> ResumeTokens::Read(
    absl::string_view token) const {
  std::string bytes;
  if (token.size() > 2 * kTokenWordCount * kWordBytes ||
      !absl::WebSafeBase64Unescape(token, &bytes) ||
      bytes.size() != kTokenWordCount * kWordBytes ||
      absl::WebSafeBase64Escape(bytes) != token) {
    return RefuseToken("it is damaged");
  }
  std::array<uint64_t, kTokenWordCount> words = {};
  for (size_t i = 0; i < bytes.size(); ++i) {
    uint64_t& word = words[i / kWordBytes];
    word = (word << 8) | static_cast<uint8_t>(bytes[i]);
  }
  const auto [engine, catalog, request, order, index, rows, checksum] = words;
  bytes.resize(bytes.size() - kWordBytes);
  if (checksum != Fingerprint(bytes) || rows >> 62 != 0) {
    return RefuseToken("it is damaged");
  }
  if (engine != EngineHash())
    return RefuseToken("it is from another engine version");
  if (catalog != catalog_hash_)
    return RefuseToken("it is from another catalog version");
  if (request != request_hash_)
    return RefuseToken("it is from another request");
  const auto row_count = static_cast<int64_t>(rows);
  if (limit_ > 0 && row_count - offset_ > limit_)
    return RefuseToken("it is past the request's limit");
  return StreamPosition{.last_key = {.order = order, .index = index},
                        .row_count = row_count};
}

std::string SortKeyOf(const Key& key) {
  return PackWords({key.order, key.index});
}

}  // namespace fitmatrix
