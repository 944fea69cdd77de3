// A service and its gRPC port inside the test's own process.

#ifndef FITMATRIX_TESTS_SERVER_LOCAL_SERVER_H_
#define FITMATRIX_TESTS_SERVER_LOCAL_SERVER_H_

#include <memory>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/notification.h"
#include "server/core/collect.h"
#include "server/core/service.h"
#include "server/grpc/grpc_client.h"
#include "server/grpc/grpc_server.h"
#include "tests/support/matchers.h"
#include "tests/support/raw_call.h"

namespace fitmatrix {

inline ServiceOptions QuietOptions(const Limits& limits = {}) {
  return {
      .threads = 2, .sweep_niceness = 0, .log_calls = false, .limits = limits};
}

// The value of one series, such as `calls_total{...}`, or -1 if there is none.
inline double MetricValue(const Service& service, const std::string& series) {
  const std::string text = service.MetricsText();
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    double value = 0;
    if (absl::ConsumePrefix(&line, "fitmatrix_" + series + " ") &&
        absl::SimpleAtod(line, &value)) {
      return value;
    }
  }
  return -1;
}

// Waits for one of the calls of collect.h.
template <typename Request, typename Response>
absl::StatusOr<Response> AwaitCollected(
    void (*collect)(Service&, Request, const Caller&, Collected<Response>),
    Service& service, const Request& request, const Caller& caller) {
  absl::StatusOr<Response> result;
  absl::Notification done;
  collect(service, request, caller, [&](const auto& response) {
    result = response;
    done.Notify();
  });
  done.WaitForNotification();
  return result;
}

struct LocalServer {
  explicit LocalServer(const Limits& limits = {})
      : service(Unwrap(Service::Create(QuietOptions(limits)))),
        grpc(Unwrap(
            GrpcServer::Start({.listen = "127.0.0.1:0"}, service.get()))),
        client(Unwrap(GrpcClient::Create({.server = grpc->address()}))),
        raw(grpc->address()) {}

  // The EvaluateMatrix calls that have ended with `code`, or -1.
  double MatrixCalls(const std::string& code) const {
    return MetricValue(*service,
                       "calls_total{code=\"" + code +
                           R"(",method="EvaluateMatrix",transport="grpc"})");
  }

  std::unique_ptr<Service> service;
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<GrpcClient> client;
  RawChannel raw;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SERVER_LOCAL_SERVER_H_
