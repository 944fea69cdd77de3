#include "engine/sweep/parallel_fill.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/sweep/parallel_for.h"

namespace fitmatrix {

int WriteUntilFull(int most, absl::FunctionRef<size_t(int)> write) {
  std::vector<size_t> sizes(most);
  std::atomic<int> next = 0;
  std::atomic<size_t> written_bytes = 0;
  // An item that is taken is always written, so those written have no gaps.
  ParallelFor(std::min(most, ParallelThreadCount()), [&](int64_t /*writer*/) {
    while (written_bytes < kMostMessageBytes) {
      const int i = next++;
      if (i >= most) return;
      sizes[i] = write(i);
      if (sizes[i] > 0) written_bytes += sizes[i];
    }
  });
  int count = 0;
  for (size_t bytes = 0; count < most && bytes < kMostMessageBytes; ++count) {
    bytes += sizes[count];
  }
  return count;
}

}  // namespace fitmatrix
