#include "server/core/service.h"

#include <chrono>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "catalog/load.h"
#include "engine/sweep/footprint.h"
#include "server/core/container.h"
#include "server/core/metrics.h"
#include "server/core/scheduler.h"

namespace fitmatrix {
namespace {

absl::Status CheckFlagRange(absl::string_view flag, int value, int most) {
  if (value >= 0 && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " must be from 0 to ", most, ", not ", value));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Create(
    ServiceOptions options) {
  RETURN_IF_ERROR(CheckFlagRange("--threads", options.threads, 1024));
  RETURN_IF_ERROR(
      CheckFlagRange("--sweep_niceness", options.sweep_niceness, 19));
  RETURN_IF_ERROR(ValidateLimits(options.limits));
  if (options.threads == 0)
    options.threads = UsableCpuCount(OwnContainerLimits());
  // Debian builds Abseil with its debugging aids, and this one puts every lock
  // in the process, gRPC's included, through one global graph.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  ASSIGN_OR_RETURN(auto catalog, LoadCatalog(options.catalog));
  return std::unique_ptr<Service>(
      new Service(std::move(options), Engine::Create(std::move(catalog))));
}

Service::Service(ServiceOptions options, std::shared_ptr<const Engine> engine)
    : options_(std::move(options)),
      metrics_(std::make_unique<Metrics>()),
      memory_(limits().max_memory_mib << 20,
              limits().max_large_calls_mib << 20),
      engine_(std::move(engine)),
      scheduler_(std::make_unique<Scheduler>(Scheduler::Options{
          .thread_count = options_.threads,
          .niceness = options_.sweep_niceness,
          .max_queued_sweeps = options_.limits.max_queued_sweeps})) {}

Service::~Service() = default;

std::shared_ptr<const Engine> Service::engine() const {
  absl::ReaderMutexLock lock(&mutex_);
  return engine_;
}

absl::Status Service::Reload() {
  absl::MutexLock reloading(&reload_mutex_);
  const auto catalog = LoadCatalog(options_.catalog);
  metrics_->CountReload(catalog.ok());
  if (!catalog.ok()) {
    LogLine("reload_failed")
        .Add("error", catalog.status().message())
        .Add("catalog_version", engine()->catalog().version())
        .Error();
    return catalog.status();
  }
  // Making the new engine and freeing the old one both happen outside the lock.
  std::shared_ptr<const Engine> other = Engine::Create(*catalog);
  {
    absl::MutexLock lock(&mutex_);
    engine_.swap(other);
  }
  LogLine("reloaded").Add("catalog_version", (*catalog)->version()).Info();
  return absl::OkStatus();
}

absl::StatusOr<v1::EvaluateResponse> Service::Evaluate(
    const v1::EvaluateRequest& request, const Caller& caller) {
  auto response = [&]() -> absl::StatusOr<v1::EvaluateResponse> {
    if (CallClock::now() >= caller.deadline)
      return absl::DeadlineExceededError("the call's deadline has passed");
    MemoryLease candidates(&memory_, caller.account);
    RETURN_IF_ERROR(candidates.Resize(EntryBytes(request)));
    return engine()->Evaluate(request);
  }();
  LogLine line("call");
  line.Add("model", request.has_custom_model() ? request.custom_model().name()
                                               : request.model())
      .Add("hardware", request.has_custom_hardware()
                           ? request.custom_hardware().name()
                       : request.has_machine() ? request.machine().id()
                                               : request.hardware());
  Record(Method::kEvaluate, caller, response.status(), std::move(line));
  return response;
}

void Service::Record(Method method, const Caller& caller,
                     const absl::Status& status, LogLine line) {
  const CallClock::duration elapsed = CallClock::now() - caller.start;
  metrics_->CountCall(caller.transport, method, status.code(),
                      std::chrono::duration<double>(elapsed).count());
  if (!options_.log_calls) return;
  line.Add("method", MethodName(method))
      .Add("transport", TransportName(caller.transport))
      .Add("peer", caller.peer)
      .Add("duration_us", elapsed / std::chrono::microseconds(1))
      .Add("code", absl::StatusCodeToString(status.code()));
  if (!status.ok()) line.Add("error", status.message());
  line.Info();
}

bool Service::serving() const {
  absl::ReaderMutexLock lock(&mutex_);
  return serving_;
}

void Service::Drain(absl::Duration timeout) {
  absl::MutexLock lock(&mutex_);
  serving_ = false;
  LogLine("draining").Add("open_streams", open_stream_count_).Info();
  mutex_.AwaitWithTimeout(
      absl::Condition(
          +[](int64_t* count) { return *count == 0; }, &open_stream_count_),
      timeout);
  drain_expired_ = true;
}

std::string Service::MetricsText() const {
  ServiceGauges gauges;
  {
    absl::ReaderMutexLock lock(&mutex_);
    gauges.catalog_version = engine_->catalog().version();
    gauges.serving = serving_;
    gauges.open_stream_count = open_stream_count_;
  }
  for (size_t i = 0; i < kSweepSizes.size(); ++i) {
    gauges.queued_sweep_counts[i] = scheduler_->queued_sweep_count(i);
  }
  gauges.held_memory_bytes = memory_.held_bytes();
  gauges.memory_budget_bytes = memory_.total_bytes();
  gauges.dropped_log_line_count = DroppedLogLineCount();
  return metrics_->Text(gauges);
}

absl::Status Service::AdmitStream() {
  absl::MutexLock lock(&mutex_);
  if (!serving_) {
    return absl::UnavailableError(
        "the server is shutting down; try another replica");
  }
  if (open_stream_count_ >= limits().max_open_streams) {
    return absl::ResourceExhaustedError(
        absl::StrCat("max_open_streams: ", limits().max_open_streams,
                     " streams are already open; try again later"));
  }
  ++open_stream_count_;
  return absl::OkStatus();
}

void Service::ReleaseStream() {
  absl::MutexLock lock(&mutex_);
  --open_stream_count_;
}

}  // namespace fitmatrix
