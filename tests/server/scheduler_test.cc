#include "server/core/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "absl/synchronization/notification.h"
#include "tbb/parallel_for.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

constexpr int64_t kHugeCellCount = 1'000'000'000;

TEST(SchedulerTest, HugeSweepsHoldUpOnlyEachOther) {
  absl::Notification release;
  std::atomic<int> huge_count = 0;
  std::atomic<int> other_count = 0;
  Scheduler scheduler({.thread_count = 2, .max_queued_sweeps = 1});
  const auto huge = [&] {
    ++huge_count;
    release.WaitForNotification();
  };
  for (int i = 0; i < 3; ++i) scheduler.Sweep(kHugeCellCount, huge);
  EXPECT_TRUE(Eventually([&] { return huge_count == 2; }));
  EXPECT_EQ(scheduler.queued_sweep_count(2), 1);
  EXPECT_THAT(
      scheduler.TrySweep(kHugeCellCount, huge),
      FailsWith(absl::StatusCode::kResourceExhausted, "max_queued_sweeps"));

  const auto other = [&] { ++other_count; };
  scheduler.Run(other);
  EXPECT_TRUE(scheduler.TrySweep(1'000, other).ok());
  EXPECT_TRUE(scheduler.TrySweep(50'000'000, other).ok());
  EXPECT_TRUE(Eventually([&] { return other_count == 3; }));
  EXPECT_EQ(huge_count, 2);
  release.Notify();
}

TEST(SchedulerTest, OneSweepGetsEveryThread) {
  constexpr int kThreadCount = 3;
  std::atomic<int> arrived_count = 0;
  std::atomic<int> met_count = 0;
  Scheduler({.thread_count = kThreadCount}).Sweep(1, [&] {
    tbb::parallel_for(0, kThreadCount, [&](int) {
      ++arrived_count;
      if (Eventually([&] { return arrived_count == kThreadCount; }))
        ++met_count;
    });
  });
  EXPECT_EQ(met_count, kThreadCount);
}

TEST(SchedulerTest, TasksStartInOrderAndAllEndBeforeItDoes) {
  std::vector<int> order;
  {
    Scheduler scheduler({.thread_count = 1});
    for (int i = 0; i < 100; ++i) scheduler.Run([&, i] { order.push_back(i); });
  }
  EXPECT_EQ(order.size(), 100);
  EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

TEST(SchedulerTest, WorkersYieldToTheProcess) {
  const int own = getpriority(PRIO_PROCESS, getpid());
  int of_worker = own;
  Scheduler({.thread_count = 1, .niceness = 1}).Run([&] {
    of_worker = getpriority(PRIO_PROCESS, gettid());
  });
  EXPECT_EQ(of_worker, std::min(own + 1, 19));
  EXPECT_EQ(getpriority(PRIO_PROCESS, getpid()), own);
}

}  // namespace
}  // namespace fitmatrix
