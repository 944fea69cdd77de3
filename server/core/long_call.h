// What the calls that run on the scheduler share: a place among the open
// streams, a part of the memory, and the reasons to stop early.

#ifndef FITMATRIX_SERVER_CORE_LONG_CALL_H_
#define FITMATRIX_SERVER_CORE_LONG_CALL_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/core/call.h"
#include "server/core/log.h"
#include "server/core/memory_budget.h"

namespace fitmatrix {

class Engine;
class Metrics;
class Service;

class LongCall {
 public:
  // Stops the work soon. Any thread may call it at any time.
  void Cancel() { cancelled_ = true; }

  // When `max_stream_seconds` ends the call. It cannot end during a write, so a
  // transport whose writes can stall must fail them after this time.
  CallClock::time_point expiry() const { return expiry_; }

  Method method() const { return method_; }

  // The one that answers it, whatever is reloaded meanwhile.
  const std::shared_ptr<const Engine>& engine() const { return engine_; }

 protected:
  // `remedy` finishes the errors after which the caller should try again, and
  // must outlive this.
  LongCall(Service* service, Method method, Caller caller,
           absl::string_view remedy);
  ~LongCall() = default;

  Service& service() const { return service_; }

  // Takes one of `max_open_streams`.
  absl::Status Admit();
  // Takes `bytes` more of the memory budget.
  absl::Status Reserve(int64_t bytes) { return memory_.Add(bytes); }
  // Records the call, and gives back whatever those two took.
  void End(const absl::Status& status, LogLine line);

  // Thread-safe.
  bool ShouldStop() const;
  // Why ShouldStop() is true, or OK.
  absl::Status StopReason() const;
  Metrics& metrics() const;

 private:
  Service& service_;
  const std::shared_ptr<const Engine> engine_;
  const Method method_;
  const Caller caller_;
  const absl::string_view remedy_;
  const CallClock::time_point expiry_;
  MemoryLease memory_;
  std::atomic<bool> cancelled_ = false;
  bool is_admitted_ = false;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_LONG_CALL_H_
