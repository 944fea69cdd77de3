#include "engine/sweep/parallel_for.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "absl/base/config.h"
#include "oneapi/tbb/parallel_for.h"
#include "oneapi/tbb/parallel_sort.h"
#include "oneapi/tbb/partitioner.h"
#include "oneapi/tbb/task_arena.h"

namespace fitmatrix {

#ifdef ABSL_HAVE_THREAD_SANITIZER

void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  std::atomic<int64_t> next = 0;
  std::vector<std::jthread> threads(
      std::min<int64_t>(count, ParallelThreadCount()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int64_t i = next++; i < count; i = next++) task(i);
    });
  }
}

int ParallelThreadCount() { return 4; }

void ParallelSort(std::vector<Key>* keys) { std::ranges::sort(*keys); }

#else

void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  // TBB's own order halves the range. Taking the next number instead keeps the
  // best cells first, which is what lets a sweep skip the rest.
  std::atomic<int64_t> next = 0;
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        int64_t{0}, count, [&](int64_t /*unused*/) { task(next++); },
        tbb::simple_partitioner());
  });
}

int ParallelThreadCount() { return tbb::this_task_arena::max_concurrency(); }

void ParallelSort(std::vector<Key>* keys) {
  tbb::this_task_arena::isolate([&] { tbb::parallel_sort(*keys); });
}

#endif

}  // namespace fitmatrix
