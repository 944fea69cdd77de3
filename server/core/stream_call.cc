// Begin -> Open -> Advance -> Step -> Join -> Advance ... -> Finish
//
// Open and Step run on the scheduler. A step hands the previous message to the
// sink and builds the next. Every step goes to the back of its queue, so
// streams take turns.

#include "server/core/stream_call.h"

#include <utility>

#include "server/core/scheduler.h"
#include "server/core/service.h"

namespace fitmatrix {

StreamCall::StreamCall(Service* service, Method method, Caller caller,
                       absl::string_view remedy, StreamSink* sink)
    : LongCall(service, method, std::move(caller), remedy), sink_(*sink) {}

void StreamCall::Begin() {
  status_ = Admit();
  if (!status_.ok()) return Finish();
  service().scheduler().Run([this] {
    status_ = StopReason();
    if (status_.ok()) status_ = Open();
    Advance();
  });
}

void StreamCall::Advance() {
  status_.Update(write_status_);
  if (!status_.ok() || (done() && !has_unsent_message_)) {
    return Finish();
  }
  status_ = StopReason();
  if (!status_.ok()) return Finish();

  Scheduler& scheduler = service().scheduler();
  if (!needs_sweep() || (has_unsent_message_ && !has_short_sweeps())) {
    return scheduler.Run([this] { Step(/*may_sweep=*/false); });
  }
  const auto sweep = [this] { Step(/*may_sweep=*/true); };
  if (has_swept_) return scheduler.Sweep(weighted_cell_count(), sweep);
  // Once the sweep is accepted, the members are its own.
  absl::Status queued = scheduler.TrySweep(weighted_cell_count(), sweep);
  if (queued.ok()) return;
  status_ = std::move(queued);
  Finish();
}

void StreamCall::Step(bool may_sweep) {
  unjoined_count_ = has_unsent_message_ ? 2 : 1;
  const bool builds = !done() && (may_sweep || !needs_sweep());
  if (std::exchange(has_unsent_message_, false))
    Write(/*on_another_thread=*/builds);
  if (builds) {
    status_ = ShouldStop() ? absl::CancelledError()
                           : BuildNext([this] { return ShouldStop(); });
    has_unsent_message_ = status_.ok();
    has_swept_ = true;
  }
  Join();
}

void StreamCall::Write(bool on_another_thread) {
  const google::protobuf::Message& message = TakeBuilt();
  if (!on_another_thread) return sink_.Write(message);
  // Serializing is up to a third of the work, and would leave the other threads
  // idle.
  ++unjoined_count_;
  service().scheduler().Run([this, &message] {
    sink_.Write(message);
    Join();
  });
}

void StreamCall::OnWritten(absl::Status status) {
  if (!status.ok()) Cancel();
  write_status_ = std::move(status);
  Join();
}

void StreamCall::Join() {
  if (--unjoined_count_ == 0) Advance();
}

void StreamCall::Finish() {
  if (absl::IsCancelled(status_)) {
    // The engine and the transport know only that they were stopped.
    const bool sink_has_reason =
        !write_status_.ok() && !absl::IsCancelled(write_status_);
    if (sink_has_reason) {
      status_ = write_status_;
    } else if (ShouldStop()) {
      status_ = StopReason();
    }
  }
  LogLine line("call");
  Close(line);
  End(status_, std::move(line));
  sink_.Finish(std::move(status_));
}

}  // namespace fitmatrix
