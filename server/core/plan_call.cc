#include "server/core/plan_call.h"

#include <utility>

#include "engine/engine.h"
#include "engine/sweep/footprint.h"
#include "server/core/scheduler.h"
#include "server/core/service.h"

namespace fitmatrix {

PlanCall::PlanCall(Service* service, Caller caller)
    : LongCall(service, Method::kPlanServing, std::move(caller),
               "send the request again, or search less") {}

void PlanCall::Start(v1::PlanServingRequest request, Done done) {
  request_ = std::move(request);
  done_ = std::move(done);
  if (absl::Status admitted = Admit(); !admitted.ok())
    return Finish(std::move(admitted));
  service().scheduler().Run([this] { Open(); });
}

void PlanCall::Open() {
  if (ShouldStop()) return Finish(StopReason());
  if (absl::Status reserved =
          Reserve(EntryBytes(request_, service().limits().max_axis_names));
      !reserved.ok()) {
    return Finish(std::move(reserved));
  }
  auto question =
      engine()->OpenPlan(std::exchange(request_, {}), service().limits());
  if (!question.ok()) return Finish(question.status());
  const int64_t cell_count = question->weighted_cell_count();
  question_ = *std::move(question);
  // Once the search is accepted, the members are its own.
  absl::Status queued =
      service().scheduler().TrySweep(cell_count, [this] { Search(); });
  if (!queued.ok()) Finish(std::move(queued));
}

void PlanCall::Search() {
  auto response = PlanServing(*question_, [this] { return ShouldStop(); });
  Finish(absl::IsCancelled(response.status()) ? StopReason()
                                              : std::move(response));
}

void PlanCall::Finish(absl::StatusOr<v1::PlanServingResponse> response) {
  LogLine line("call");
  if (question_.has_value()) {
    line.Add("model", question_->prototype.model->entry->id())
        .Add("machines", std::ssize(question_->machines));
  }
  if (response.ok()) line.Add("plans", response->plans_size());
  question_.reset();
  End(response.status(), std::move(line));
  std::exchange(done_, nullptr)(std::move(response));
}

}  // namespace fitmatrix
