// Fuzzers for the engine. Each input is a serialized request.

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "engine/sweep/resume_token.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/checked_calls.h"
#include "tests/support/sample_requests.h"

namespace fitmatrix {
namespace {

template <typename Request>
void RequireSoundCall(const Request& request) {
  const std::string fault = CheckCall(FuzzedEngine(), request).fault;
  if (!fault.empty()) std::cerr << request.DebugString();
  RequireNoFault(fault);
}

void FuzzBatch(const std::string& input) {
  v1::EvaluateBatchRequest batch;
  // Longer ones take longer, and reach nothing more.
  if (batch.ParseFromString(input) && batch.requests_size() <= 2)
    RequireSoundCall(batch);
}

// No fuzzer would guess a token's checksum, so a token of one character is
// replaced by a valid one, for a place that the stream may never have had.
void FuzzMatrix(const std::string& input) {
  v1::EvaluateMatrixRequest request;
  if (!request.ParseFromString(input)) return;
  if (request.resume_token().size() == 1) {
    const uint64_t place = uint64_t{1} << (request.resume_token()[0] % 64);
    request.set_limit(kMostCheckedRows);
    request.set_resume_token(
        ResumeTokens(request, BuiltIn().version())
            .Write({.last_key = {.order = place, .index = place},
                    .row_count = request.resume_token()[0] % 5}));
  }
  RequireSoundCall(request);
}

void FuzzPlan(const std::string& input) {
  v1::PlanServingRequest request;
  if (request.ParseFromString(input)) RequireSoundCall(request);
}

std::vector<std::string> BatchSeeds() {
  std::vector<std::string> seeds;
  for (const v1::EvaluateRequest& request : SamplePairings(BuiltIn())) {
    v1::EvaluateBatchRequest batch;
    *batch.add_requests() = request;
    seeds.push_back(batch.SerializeAsString());
    batch.mutable_requests(0)->set_view(v1::VIEW_FULL);
    seeds.push_back(batch.SerializeAsString());
  }
  return seeds;
}

template <typename Request>
std::vector<std::string> Serialized(const std::vector<Request>& requests) {
  std::vector<std::string> seeds;
  seeds.reserve(requests.size());
  for (const Request& request : requests)
    seeds.push_back(request.SerializeAsString());
  return seeds;
}

}  // namespace

std::vector<Fuzzer> RequestFuzzers() {
  std::vector<v1::EvaluateMatrixRequest> matrices = SampleMatrices();
  for (v1::EvaluateMatrixRequest resumed : SampleMatrices()) {
    resumed.set_resume_token("z");
    matrices.push_back(resumed);
  }
  return {{"evaluate", FuzzBatch, BatchSeeds(),
           &v1::EvaluateBatchRequest::default_instance()},
          {"matrix", FuzzMatrix, Serialized(matrices),
           &v1::EvaluateMatrixRequest::default_instance()},
          {"plan", FuzzPlan, Serialized(SamplePlans()),
           &v1::PlanServingRequest::default_instance()}};
}

}  // namespace fitmatrix
