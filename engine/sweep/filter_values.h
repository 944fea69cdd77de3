// Reads the words and names in a filter. One that matches nothing is no error,
// since a list that a client keeps may outlive an entry, but it gets a note.

#ifndef FITMATRIX_ENGINE_SWEEP_FILTER_VALUES_H_
#define FITMATRIX_ENGINE_SWEEP_FILTER_VALUES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"
#include "engine/sweep/grid.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Ignores case, and spaces at either end.
class WordSet {
 public:
  // Returns whether it is new.
  bool Add(absl::string_view word) { return words_.insert(Fold(word)).second; }
  bool Has(absl::string_view word) const { return words_.contains(Fold(word)); }

  static std::string Fold(absl::string_view word) {
    return absl::AsciiStrToLower(absl::StripAsciiWhitespace(word));
  }

 private:
  absl::flat_hash_set<std::string> words_;
};

struct FilterValues {
  static constexpr int kMaxNotes = 20;
  // The most names in one list that may match nothing. Each is slow to look up.
  static constexpr int kMaxUnknownNames = 100;

  // A value may match the catalog's entries or the grid's own. The error names
  // the field.
  static absl::StatusOr<FilterValues> Resolve(const Grid& grid,
                                              const v1::Filter& filter);

  WordSet vendors;
  WordSet licenses;
  WordSet excluded_vendors;
  WordSet excluded_families;
  // These hold ids. An ambiguous name excludes all that it may mean.
  WordSet excluded_models;
  WordSet excluded_hardware;
  WordSet excluded_quants;

  std::vector<v1::Finding> notes;  // On the first values that match nothing.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_FILTER_VALUES_H_
