// Gathers the names of a request that cannot be resolved into one error, so
// that its sender can mend them all at once.

#ifndef FITMATRIX_ENGINE_SWEEP_BAD_NAMES_H_
#define FITMATRIX_ENGINE_SWEEP_BAD_NAMES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

class BadNames {
 public:
  // Whether the error has no room for more. Finding the nearest entries is
  // slow, so a caller should then look up nothing else.
  bool full() const { return full_; }

  // `error`, which names `field`, is what the look-up of `name` gave. The first
  // few are reported whole, and the rest by name alone.
  void Add(absl::string_view field, absl::string_view name,
           const absl::Status& error);

  // OK if there were none. Otherwise it has the code of the first, and is short
  // enough for any transport to carry whole.
  absl::Status status() const;

 private:
  absl::StatusCode code_ = absl::StatusCode::kOk;
  std::string explained_;
  std::string listed_;
  bool full_ = false;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_BAD_NAMES_H_
