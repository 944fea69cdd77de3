// The memory that calls may hold at once. A call says what it is about to take,
// and is refused if there is no room.
//
//   MemoryLease lease(&budget, caller.account);
//   RETURN_IF_ERROR(lease.Resize(bytes));  // Held until `lease` is destroyed.

#ifndef FITMATRIX_SERVER_CORE_MEMORY_BUDGET_H_
#define FITMATRIX_SERVER_CORE_MEMORY_BUDGET_H_

#include <cstdint>
#include <memory>
#include <thread>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace fitmatrix {

// What all the leases of one call come to. Only a budget reads or writes it.
struct MemoryAccount {
  int64_t bytes = 0;
};

// Thread-safe. It must outlive its leases.
//
// A few heavy clients cannot crowd out the rest. Large calls have a share of
// their own, which only one that is alone may pass, and the last sixteenth of
// the whole is kept for small ones. Soon after a burst, what the allocator has
// kept of it goes back to the system.
class MemoryBudget {
 public:
  static constexpr int64_t kMostSmallBytes = int64_t{128} << 10;
  static constexpr int64_t kLeastLargeBytes = int64_t{32} << 20;

  MemoryBudget(int64_t total_bytes, int64_t large_share_bytes);
  ~MemoryBudget();

  int64_t total_bytes() const { return total_bytes_; }
  int64_t held_bytes() const;

 private:
  friend class MemoryLease;

  absl::Status CheckRoom(const MemoryAccount& call, int64_t growth_bytes) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  void Count(MemoryAccount& call, int64_t growth_bytes)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReturnMemoryAfterBursts();
  bool HasBurstEndedOrIsStopping() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const int64_t total_bytes_;
  const int64_t large_share_bytes_;
  mutable absl::Mutex mutex_;
  int64_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t large_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // Of those.
  // The most that was held since memory was last returned.
  int64_t peak_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool is_stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread returner_;
};

// What one part of a call holds of a budget, nothing at first. Not thread-safe.
class MemoryLease {
 public:
  MemoryLease(MemoryBudget* budget, std::shared_ptr<MemoryAccount> call)
      : budget_(*budget), call_(std::move(call)) {}
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;
  ~MemoryLease() { Release(); }

  int64_t bytes() const { return bytes_; }

  // RESOURCE_EXHAUSTED, naming the limit, leaves it as it was. Shrinking always
  // succeeds.
  absl::Status Resize(int64_t bytes);
  absl::Status Add(int64_t bytes) { return Resize(bytes_ + bytes); }

  // Resizes it whatever the room, for an answer that has been made already.
  // Later calls are refused in its place.
  void Settle(int64_t bytes);
  void Release() { Settle(0); }

 private:
  MemoryBudget& budget_;
  const std::shared_ptr<MemoryAccount> call_;
  int64_t bytes_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_MEMORY_BUDGET_H_
