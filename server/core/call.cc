#include "server/core/call.h"

#include <iterator>

namespace fitmatrix {

absl::string_view TransportName(Transport transport) {
  return transport == Transport::kGrpc ? "grpc" : "http";
}

absl::string_view MethodName(Method method) {
  static constexpr absl::string_view kNames[] = {
      "Evaluate",     "EvaluateMatrix", "EvaluateBatch", "PlanServing",
      "ListModels",   "GetModel",       "ListHardware",  "GetHardware",
      "ListMachines", "ListQuants",     "GetQuant",      "ListWorkloads",
      "GetWorkload",  "ListRuntimes",   "GetRuntime",    "DescribeModel"};
  static_assert(std::size(kNames) == kMethodCount);
  return kNames[static_cast<int>(method)];
}

}  // namespace fitmatrix
