// Builds the items of a stream's next message on several threads.

#ifndef FITMATRIX_ENGINE_SWEEP_PARALLEL_FILL_H_
#define FITMATRIX_ENGINE_SWEEP_PARALLEL_FILL_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace fitmatrix {

// A quarter of what gRPC's clients accept by default.
inline constexpr size_t kMostMessageBytes = 1 << 20;

// Calls `write`, which returns an item's size in bytes, with 0, 1 and so on in
// the caller's TBB arena. Returns how many items make a message: `most`, or the
// fewest that come to kMostMessageBytes. A few more may have been written.
int WriteUntilFull(int most, absl::FunctionRef<size_t(int)> write);

// The same, leaving just those in `items`. `write(i, item)` must overwrite the
// item, which is reused to save allocations.
template <typename Item, typename Write>
void FillInParallel(int most, google::protobuf::RepeatedPtrField<Item>* items,
                    const Write& write) {
  while (items->size() < most) items->Add();
  const int count =
      WriteUntilFull(most, [&](int i) { return write(i, items->Mutable(i)); });
  while (items->size() > count) items->RemoveLast();
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_PARALLEL_FILL_H_
