#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/fingerprint.h"
#include "engine/batch.h"
#include "engine/estimate/figures.h"
#include "tests/support/answer_faults.h"
#include "tests/support/checked_calls.h"

namespace fitmatrix {
namespace {

using BatchResult = v1::EvaluateBatchResponse::Result;

// `expected` has the results of Evaluate.
std::string FaultInBatch(const Engine& engine,
                         const v1::EvaluateBatchRequest& batch,
                         const std::vector<BatchResult>& expected) {
  // A server reuses its message, so each result overwrites another's answer.
  v1::EvaluateBatchResponse message;
  message.mutable_results()->Add(expected.rbegin(), expected.rend());
  BatchStream stream({std::shared_ptr<const Engine>(), &engine}, batch);
  size_t next = 0;
  while (!stream.done()) {
    const absl::Status status = stream.Next([] { return false; }, &message);
    if (!status.ok()) return status.ToString();
    for (const BatchResult& result : message.results()) {
      if (Fingerprint(result) != Fingerprint(expected.at(next++)))
        return absl::StrCat("result ", next - 1, " is not Evaluate's");
    }
  }
  return next == expected.size() ? "" : "results are missing";
}

}  // namespace

CheckedCall CheckCall(const Engine& engine,
                      const v1::EvaluateBatchRequest& batch) {
  CheckedCall call;
  std::vector<BatchResult> expected;
  for (const v1::EvaluateRequest& request : batch.requests()) {
    BatchResult& result = expected.emplace_back();
    result.set_index(static_cast<int>(expected.size()) - 1);
    const absl::Status status =
        engine.Evaluate(request, result.mutable_response());
    if (status.ok()) {
      call.runs |= Runs(result.response().evaluation().fit());
      call.fault = FaultInAnswer(result.response(), request);
    } else {
      result.clear_response();
      result.set_error_code(status.raw_code());
      result.set_error_message(std::string(status.message()));
      call.refused = true;
      call.fault = FaultInRefusal(status, *v1::EvaluateRequest::descriptor());
    }
    if (!call.fault.empty()) return call;
  }
  call.fault = FaultInBatch(engine, batch, expected);
  return call;
}

}  // namespace fitmatrix
