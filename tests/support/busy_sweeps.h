// Keeps every thread of one of the scheduler's queues busy, so that a test can
// see what happens to calls that wait.

#ifndef FITMATRIX_TESTS_SUPPORT_BUSY_SWEEPS_H_
#define FITMATRIX_TESTS_SUPPORT_BUSY_SWEEPS_H_

#include <cstdint>
#include <memory>

#include "absl/synchronization/blocking_counter.h"
#include "absl/synchronization/notification.h"
#include "server/core/scheduler.h"
#include "server/core/service.h"

namespace fitmatrix {

class BusySweeps {
 public:
  // Returns once all the threads for sweeps of `cost` are taken.
  explicit BusySweeps(Service& service, int64_t cost = 1) {
    const auto started =
        std::make_shared<absl::BlockingCounter>(service.thread_count());
    for (int i = 0; i < service.thread_count(); ++i) {
      service.scheduler().Sweep(cost, [started, released = released_] {
        started->DecrementCount();
        released->WaitForNotification();
      });
    }
    started->Wait();
  }
  ~BusySweeps() { Release(); }

  void Release() {
    if (!released_->HasBeenNotified()) released_->Notify();
  }

 private:
  const std::shared_ptr<absl::Notification> released_ =
      std::make_shared<absl::Notification>();
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_BUSY_SWEEPS_H_
