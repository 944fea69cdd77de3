#include "server/core/long_call.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/core/service.h"

namespace fitmatrix {

LongCall::LongCall(Service* service, Method method, Caller caller,
                   absl::string_view remedy)
    : service_(*service),
      engine_(service->engine()),
      method_(method),
      caller_(std::move(caller)),
      remedy_(remedy),
      expiry_(caller_.start +
              std::chrono::seconds(service->limits().max_stream_seconds)),
      memory_(&service->memory(), caller_.account) {}

absl::Status LongCall::Admit() {
  absl::Status status = service_.AdmitStream();
  is_admitted_ = status.ok();
  return status;
}

void LongCall::End(const absl::Status& status, LogLine line) {
  memory_.Release();
  service_.Record(method_, caller_, status, std::move(line));
  if (is_admitted_) service_.ReleaseStream();
}

bool LongCall::ShouldStop() const {
  return cancelled_ || caller_.has_left.stop_requested() ||
         service_.drain_expired_ ||
         CallClock::now() >= std::min(caller_.deadline, expiry_);
}

absl::Status LongCall::StopReason() const {
  const CallClock::time_point now = CallClock::now();
  if (now >= caller_.deadline)
    return absl::DeadlineExceededError("the call's deadline has passed");
  if (now >= expiry_) {
    return absl::ResourceExhaustedError(
        absl::StrCat("max_stream_seconds: a stream may last ",
                     service_.limits().max_stream_seconds, " s; ", remedy_));
  }
  if (service_.drain_expired_)
    return absl::UnavailableError(
        absl::StrCat("the server is shutting down; ", remedy_));
  if (cancelled_ || caller_.has_left.stop_requested())
    return absl::CancelledError("the client has gone");
  return absl::OkStatus();
}

Metrics& LongCall::metrics() const { return *service_.metrics_; }

}  // namespace fitmatrix
