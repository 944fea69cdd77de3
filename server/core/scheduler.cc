#include "server/core/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

#include <deque>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "tbb/global_control.h"
#include "tbb/task_arena.h"
#include "tbb/task_scheduler_observer.h"

namespace fitmatrix {

// A queue and its workers.
class Scheduler::Lane {
 public:
  Lane(int thread_count, int niceness)
      : arena_(thread_count, /*reserved_for_masters=*/0),
        nicer_(arena_, niceness) {}

  // Returns false, without the task, if `max_waiting` are already waiting.
  bool Enqueue(std::function<void()> task, int64_t max_waiting = INT64_MAX) {
    {
      absl::MutexLock lock(&mutex_);
      if (std::ssize(waiting_) >= max_waiting) return false;
      waiting_.push_back(std::move(task));
    }
    // TBB's own queue is only roughly first in, first out, so it gets turns to
    // hand out rather than tasks.
    arena_.enqueue([this] { RunOldest(); });
    return true;
  }

  int64_t waiting_count() const {
    absl::MutexLock lock(&mutex_);
    return std::ssize(waiting_);
  }

 private:
  // Lowers the priority of each worker that joins an arena, so that a call that
  // arrives on a transport's thread gets a core at once.
  class WorkerNicer : public tbb::task_scheduler_observer {
   public:
    WorkerNicer(tbb::task_arena& arena, int niceness)
        : task_scheduler_observer(arena),
          priority_(getpriority(PRIO_PROCESS, getpid()) + niceness) {
      observe(true);
    }
    ~WorkerNicer() override { observe(false); }

    void on_scheduler_entry(bool is_worker) override {
      if (is_worker) setpriority(PRIO_PROCESS, gettid(), priority_);
    }

   private:
    const int priority_;
  };

  void RunOldest() {
    std::function<void()> task;
    {
      absl::MutexLock lock(&mutex_);
      task = std::move(waiting_.front());
      waiting_.pop_front();
    }
    // Otherwise a worker that waits for its sweep would start another inside
    // it.
    tbb::this_task_arena::isolate(task);
  }

  mutable absl::Mutex mutex_;
  std::deque<std::function<void()>> waiting_ ABSL_GUARDED_BY(mutex_);
  tbb::task_arena arena_;
  WorkerNicer nicer_;
};

struct Scheduler::Pool {
  // One for each size of sweep, then one for short tasks.
  static constexpr size_t kLaneCount = kSweepSizes.size() + 1;

  Pool(int thread_count, int niceness)
      // TBB counts a main thread, which never works here.
      : parallelism(tbb::global_control::max_allowed_parallelism,
                    kLaneCount * thread_count + 1) {
    for (auto& lane : lanes) {
      lane = std::make_unique<Lane>(thread_count, niceness);
    }
  }

  // The count spans the lanes because a task of one hands on to another.
  bool Submit(Lane& lane, std::function<void()> task,
              int64_t max_waiting = INT64_MAX) {
    // One for the task and one for this call, which the task may outrun.
    AddUnfinished(2);
    const bool accepted = lane.Enqueue(
        [this, task = std::move(task)] {
          task();
          AddUnfinished(-1);
        },
        max_waiting);
    AddUnfinished(accepted ? -1 : -2);
    return accepted;
  }

  void AddUnfinished(int count) {
    absl::MutexLock lock(&mutex);
    unfinished_count += count;
  }

  tbb::global_control parallelism;
  std::array<std::unique_ptr<Lane>, kLaneCount> lanes;
  absl::Mutex mutex;
  int64_t unfinished_count ABSL_GUARDED_BY(mutex) = 0;
};

Scheduler::Scheduler(const Options& options)
    : max_queued_sweeps_(options.max_queued_sweeps),
      pool_(std::make_unique<Pool>(options.thread_count, options.niceness)) {}

Scheduler::~Scheduler() {
  const absl::MutexLock lock(&pool_->mutex,
                             absl::Condition(
                                 +[](int64_t* count) { return *count == 0; },
                                 &pool_->unfinished_count));
}

void Scheduler::Run(std::function<void()> task) {
  pool_->Submit(*pool_->lanes.back(), std::move(task));
}

absl::Status Scheduler::TrySweep(int64_t cost, std::function<void()> task) {
  if (pool_->Submit(LaneFor(cost), std::move(task), max_queued_sweeps_)) {
    return absl::OkStatus();
  }
  return absl::ResourceExhaustedError(
      absl::StrCat("max_queued_sweeps: ", max_queued_sweeps_,
                   " requests of this size are already waiting; try again "
                   "later"));
}

void Scheduler::Sweep(int64_t cost, std::function<void()> task) {
  pool_->Submit(LaneFor(cost), std::move(task));
}

int64_t Scheduler::queued_sweep_count(size_t size_index) const {
  return pool_->lanes[size_index]->waiting_count();
}

Scheduler::Lane& Scheduler::LaneFor(int64_t cost) {
  size_t index = 0;
  while (cost > kSweepSizes[index].max_cost) ++index;
  return *pool_->lanes[index];
}

}  // namespace fitmatrix
