// The long calls, for a transport that answers in one message.

#ifndef FITMATRIX_SERVER_CORE_COLLECT_H_
#define FITMATRIX_SERVER_CORE_COLLECT_H_

#include <functional>

#include "absl/status/statusor.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/core/call.h"
#include "server/core/service.h"

namespace fitmatrix {

// It is called once, on any thread. Until it returns, the memory budget has
// room kept for the answer and for its JSON.
template <typename Response>
using Collected = std::function<void(const absl::StatusOr<Response>&)>;

// Each returns without waiting, and records the call. More than `max_http_rows`
// is INVALID_ARGUMENT.

void CollectMatrix(Service& service, v1::EvaluateMatrixRequest request,
                   const Caller& caller,
                   Collected<v1::EvaluateMatrixResponse> done);

void CollectBatch(Service& service, v1::EvaluateBatchRequest request,
                  const Caller& caller,
                  Collected<v1::EvaluateBatchResponse> done);

void CollectPlan(Service& service, v1::PlanServingRequest request,
                 const Caller& caller, Collected<v1::PlanServingResponse> done);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_COLLECT_H_
