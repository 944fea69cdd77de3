// Lets any replica continue a stream where another left off.

#ifndef FITMATRIX_ENGINE_SWEEP_RESUME_TOKEN_H_
#define FITMATRIX_ENGINE_SWEEP_RESUME_TOKEN_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/sweep/key.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// How far a stream has got.
struct StreamPosition {
  Key last_key;
  int64_t row_count = 0;  // With those that the offset skipped.
};

// Writes and reads the tokens of one request. They are checked against damage
// and mix-ups, not signed: forging one only picks a place in one's own answer.
class ResumeTokens {
 public:
  // REQUIRES: the offset of `request` is not negative.
  ResumeTokens(const v1::EvaluateMatrixRequest& request,
               absl::string_view catalog_version);

  std::string Write(const StreamPosition& position) const;

  // A token that is damaged, past the request's limit, or from another request,
  // catalog or engine, is INVALID_ARGUMENT, saying which.
  absl::StatusOr<StreamPosition> Read(absl::string_view token) const;

 private:
  uint64_t request_hash_;
  uint64_t catalog_hash_;
  int64_t offset_;
  int64_t limit_;
};

// Returns bytes that sort as `key` does.
std::string SortKeyOf(const Key& key);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_RESUME_TOKEN_H_
