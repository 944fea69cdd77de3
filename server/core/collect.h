// The streaming calls, for a transport that answers in one message.

#ifndef FITMATRIX_SERVER_CORE_COLLECT_H_
#define FITMATRIX_SERVER_CORE_COLLECT_H_

#include "absl/status/statusor.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/core/call.h"
#include "server/core/service.h"

namespace fitmatrix {

// Each blocks for the whole answer, and records the call. More than
// `max_http_rows` is INVALID_ARGUMENT.

absl::StatusOr<v1::EvaluateMatrixResponse> CollectMatrix(
    Service& service, v1::EvaluateMatrixRequest request, const Caller& caller);

absl::StatusOr<v1::EvaluateBatchResponse> CollectBatch(
    Service& service, v1::EvaluateBatchRequest request, const Caller& caller);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_COLLECT_H_
