// Numbers the strings of one column, over all the messages of a stream.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_DICTIONARY_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_DICTIONARY_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "fitmatrix/v1/column.pb.h"

namespace fitmatrix {

class ColumnDictionary {
 public:
  // Past this many entries it forgets them all, and sends again any that it
  // meets again. Only sentences that quote figures are so many, and to remember
  // them all would take memory in proportion to the grid.
  static constexpr size_t kMostRemembered = 1 << 15;

  // Returns the index of `text`, which it adds to `column` if it is new.
  uint32_t IndexOf(absl::string_view text, v1::Column* column) {
    if (const auto known = indices_.find(text); known != indices_.end())
      return known->second;
    if (indices_.size() == kMostRemembered) indices_.clear();
    column->add_dictionary(text.data(), text.size());
    indices_.emplace(text, entry_count_);
    return entry_count_++;
  }

 private:
  absl::flat_hash_map<std::string, uint32_t> indices_;
  uint32_t entry_count_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_DICTIONARY_H_
