#include "server/core/memory_budget.h"

#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "catalog/base/status.h"

namespace fitmatrix {
namespace {

// Less is not worth the page faults that the next call would then take.
constexpr int64_t kLeastReturnedBytes = int64_t{16} << 20;

int64_t WholeMib(int64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

int64_t IfLarge(int64_t bytes) {
  return bytes >= MemoryBudget::kLeastLargeBytes ? bytes : 0;
}

}  // namespace

MemoryBudget::MemoryBudget(int64_t total_bytes, int64_t large_share_bytes)
    : total_bytes_(total_bytes),
      large_share_bytes_(large_share_bytes),
      returner_([this] { ReturnMemoryAfterBursts(); }) {}

MemoryBudget::~MemoryBudget() {
  {
    const absl::MutexLock lock(&mutex_);
    is_stopping_ = true;
  }
  returner_.join();
}

int64_t MemoryBudget::held_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return held_bytes_;
}

absl::Status MemoryBudget::CheckRoom(const MemoryAccount& call,
                                     int64_t growth_bytes) const {
  const int64_t to_bytes = call.bytes + growth_bytes;
  const int64_t room = to_bytes <= kMostSmallBytes
                           ? total_bytes_
                           : total_bytes_ - (total_bytes_ / 16);
  if (to_bytes > room) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "max_memory_mib: this call needs %d MiB, and one may have %d of the "
        "server's %d; split the request",
        WholeMib(to_bytes), room >> 20, total_bytes_ >> 20));
  }
  const int64_t others = held_bytes_ - call.bytes;
  if (others + to_bytes > room) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "max_memory_mib: this call needs %d MiB, and %d of the server's %d are "
        "in use; try again later",
        WholeMib(to_bytes), WholeMib(others), total_bytes_ >> 20));
  }
  const int64_t other_large = large_bytes_ - IfLarge(call.bytes);
  if (IfLarge(to_bytes) > 0 && other_large > 0 &&
      other_large + to_bytes > large_share_bytes_) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "max_large_calls_mib: this call needs %d MiB, and other large ones "
        "hold %d of their %d; try again later, or split the request",
        WholeMib(to_bytes), WholeMib(other_large), large_share_bytes_ >> 20));
  }
  return absl::OkStatus();
}

void MemoryBudget::Count(MemoryAccount& call, int64_t growth_bytes) {
  held_bytes_ += growth_bytes;
  large_bytes_ += IfLarge(call.bytes + growth_bytes) - IfLarge(call.bytes);
  call.bytes += growth_bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
}

bool MemoryBudget::HasBurstEndedOrIsStopping() const {
  return is_stopping_ || peak_bytes_ - held_bytes_ >= kLeastReturnedBytes;
}

// The allocator keeps what is freed, in the arena of the thread that took it,
// where the next burst on other threads would not even reuse it.
void MemoryBudget::ReturnMemoryAfterBursts() {
  for (;;) {
    {
      const absl::MutexLock lock(
          &mutex_,
          absl::Condition(this, &MemoryBudget::HasBurstEndedOrIsStopping));
      // Steady traffic pays for this once a second at most.
      if (mutex_.AwaitWithTimeout(absl::Condition(&is_stopping_),
                                  absl::Seconds(1))) {
        return;
      }
      peak_bytes_ = held_bytes_;
    }
#ifdef __GLIBC__
    malloc_trim(0);
#endif
  }
}

absl::Status MemoryLease::Resize(int64_t bytes) {
  if (bytes == bytes_) return absl::OkStatus();
  const absl::MutexLock lock(&budget_.mutex_);
  if (bytes > bytes_)
    RETURN_IF_ERROR(budget_.CheckRoom(*call_, bytes - bytes_));
  budget_.Count(*call_, bytes - std::exchange(bytes_, bytes));
  return absl::OkStatus();
}

void MemoryLease::Settle(int64_t bytes) {
  if (bytes == bytes_) return;
  const absl::MutexLock lock(&budget_.mutex_);
  budget_.Count(*call_, bytes - std::exchange(bytes_, bytes));
}

}  // namespace fitmatrix
