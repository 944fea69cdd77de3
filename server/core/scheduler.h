// The threads that matrices are worked out on, so that no transport's thread
// waits for a sweep.
//
// A TBB worker stays with a sweep until it ends, so in one shared pool a huge
// sweep would hold up everything behind it. Each size of sweep therefore has a
// queue and workers of its own, as do short tasks, and the kernel shares the
// cores among those that are busy.

#ifndef FITMATRIX_SERVER_CORE_SCHEDULER_H_
#define FITMATRIX_SERVER_CORE_SCHEDULER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

struct SweepSize {
  absl::string_view name;
  int64_t max_cost;  // In plain cells, as MatrixStream::weighted_cell_count().
};

// The whole built-in grid is medium, and its models on a few devices are small.
inline constexpr std::array<SweepSize, 3> kSweepSizes = {
    {{"small", 10'000'000}, {"medium", 100'000'000}, {"large", INT64_MAX}}};

// Thread-safe. A task's own parallel loops use the threads of its queue.
class Scheduler {
 public:
  struct Options {
    int thread_count = 1;           // For each queue.
    int niceness = 0;               // Of the workers, relative to the process.
    int64_t max_queued_sweeps = 1;  // For each size.
  };

  explicit Scheduler(const Options& options);
  // Waits for every task.
  ~Scheduler();

  // Runs a task that takes a few milliseconds, such as building a batch of
  // rows.
  void Run(std::function<void()> task);

  // Runs `task` behind the other sweeps of its size, unless too many are
  // waiting, which is RESOURCE_EXHAUSTED.
  absl::Status TrySweep(int64_t cost, std::function<void()> task);

  // Likewise for a stream that is under way, which is never refused.
  void Sweep(int64_t cost, std::function<void()> task);

  // The sweeps of kSweepSizes[size_index] that have not begun.
  int64_t queued_sweep_count(size_t size_index) const;

 private:
  class Lane;
  struct Pool;

  Lane& LaneFor(int64_t cost);

  const int64_t max_queued_sweeps_;
  const std::unique_ptr<Pool> pool_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_SCHEDULER_H_
