// What metrics and the log know of a call.

#ifndef FITMATRIX_SERVER_CORE_CALL_H_
#define FITMATRIX_SERVER_CORE_CALL_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/strings/string_view.h"
#include "server/core/memory_budget.h"

namespace fitmatrix {

// Unlike the time of day, it is never set back.
using CallClock = std::chrono::steady_clock;

enum class Transport : uint8_t { kGrpc, kHttp };

enum class Method : uint8_t {
  kEvaluate,
  kEvaluateMatrix,
  kEvaluateBatch,
  kPlanServing,
  kListModels,
  kGetModel,
  kListHardware,
  kGetHardware,
  kListMachines,
  kListQuants,
  kGetQuant,
  kListWorkloads,
  kGetWorkload,
  kListRuntimes,
  kGetRuntime,
  kDescribeModel,
};

inline constexpr int kTransportCount = static_cast<int>(Transport::kHttp) + 1;
inline constexpr int kMethodCount =
    static_cast<int>(Method::kDescribeModel) + 1;

// As metrics and the log spell them: "grpc", "EvaluateMatrix".
absl::string_view TransportName(Transport transport);
absl::string_view MethodName(Method method);

// The gRPC metadata and HTTP headers that say who answered.
inline constexpr char kCatalogVersionHeader[] = "fitmatrix-catalog-version";
inline constexpr char kEngineVersionHeader[] = "fitmatrix-engine-version";

// Who is asking. Make one as each call arrives.
struct Caller {
  Transport transport = Transport::kGrpc;
  std::string peer;
  CallClock::time_point start = CallClock::now();
  CallClock::time_point deadline = CallClock::time_point::max();
  std::stop_token has_left;  // Stopped when the client's connection closes.
  std::shared_ptr<MemoryAccount> account = std::make_shared<MemoryAccount>();
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_CALL_H_
