// What gRPC and HTTP share: the current engine, the limits, the memory budget,
// the sweep threads, health, metrics and the log of calls.
//
//   ASSIGN_OR_RETURN(auto service, Service::Create({}));
//   auto report = service->Evaluate(request, {Transport::kHttp, peer});

#ifndef FITMATRIX_SERVER_CORE_SERVICE_H_
#define FITMATRIX_SERVER_CORE_SERVICE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "engine/engine.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/core/call.h"
#include "server/core/limits.h"
#include "server/core/log.h"
#include "server/core/memory_budget.h"

namespace fitmatrix {

class Metrics;
class Scheduler;

struct ServiceOptions {
  // Overlay directories, laid over the built-in catalog in order.
  std::vector<std::string> catalog;
  // The threads that one sweep uses. 0: one for each core that the container
  // allows.
  int threads = 0;
  // How far sweeps yield the processor to other calls, from 0 to 19, as in
  // nice(1). They yield as far to other programs on the machine.
  int sweep_niceness = 10;
  // Whether to log a line for each call.
  bool log_calls = true;
  Limits limits;
};

// Thread-safe. It must outlive every call to it.
class Service {
 public:
  // Loads the catalog. The error names the flag, or the file and line.
  static absl::StatusOr<std::unique_ptr<Service>> Create(
      ServiceOptions options);
  ~Service();

  const Limits& limits() const { return options_.limits; }

  // The current engine, which keeps its catalog for as long as it is held.
  std::shared_ptr<const Engine> engine() const;

  // Reads the overlays again, and logs the outcome. Open calls finish on their
  // old catalog, and after a failure so do new ones.
  absl::Status Reload();

  // Answers on the calling thread, and records the call. For the calls that
  // take longer, see stream_call.h, plan_call.h and collect.h.
  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request, const Caller& caller);

  // Counts and logs a finished call that nothing else recorded: one of
  // catalog_queries.h, or one whose request could not be parsed.
  void Record(Method method, const Caller& caller, const absl::Status& status,
              LogLine line = LogLine("call"));

  // Health: true until Drain() begins.
  bool serving() const;

  // Refuses new matrices, batches and plans with UNAVAILABLE, and waits up to
  // `timeout` for the open ones. Those that remain then end with UNAVAILABLE.
  void Drain(absl::Duration timeout);

  // Every metric, in Prometheus's text format, version 0.0.4.
  std::string MetricsText() const;

  Scheduler& scheduler() { return *scheduler_; }
  MemoryBudget& memory() { return memory_; }
  // The threads that one sweep uses.
  int thread_count() const { return options_.threads; }

 private:
  friend class LongCall;

  Service(ServiceOptions options, std::shared_ptr<const Engine> engine);

  // Take and give back one of `max_open_streams`.
  absl::Status AdmitStream();
  void ReleaseStream();

  const ServiceOptions options_;
  const std::unique_ptr<Metrics> metrics_;
  MemoryBudget memory_;
  std::atomic<bool> drain_expired_ = false;

  absl::Mutex reload_mutex_;  // Keeps an older load from replacing a newer one.
  mutable absl::Mutex mutex_;
  std::shared_ptr<const Engine> engine_ ABSL_GUARDED_BY(mutex_);
  int64_t open_stream_count_ ABSL_GUARDED_BY(mutex_) = 0;
  bool serving_ ABSL_GUARDED_BY(mutex_) = true;

  // Last, so that its tasks have ended before anything that they use is gone.
  const std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_SERVICE_H_
