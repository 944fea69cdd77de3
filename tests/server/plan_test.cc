// PlanServing under the server's limits, cancellation and metrics.

#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/server/local_server.h"
#include "tests/support/busy_sweeps.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"

namespace fitmatrix {
namespace {

constexpr char kPlanPath[] = "/fitmatrix.v1.FitService/PlanServing";

v1::PlanServingRequest SmallPlanRequest() {
  return ParseText<v1::PlanServingRequest>(
      R"pb(model: "qwen3-32b"
           hardware: [ "h200-141gb", "p5.48xlarge" ]
           options { traffic { requests_per_second: 3 } })pb");
}

double PlanCalls(const LocalServer& server, const std::string& code) {
  return MetricValue(*server.service,
                     "calls_total{code=\"" + code +
                         R"(",method="PlanServing",transport="grpc"})");
}

TEST(PlanServingTest, GivesTheEnginesAnswerAndCountsTheCall) {
  const LocalServer server;
  const v1::PlanServingResponse response =
      Unwrap(server.client->PlanServing(SmallPlanRequest()));
  EXPECT_EQ(response.plans_size(), 2);
  EXPECT_THAT(response,
              EqualsProto(Unwrap(PlanServing(
                  Unwrap(BuiltInEngine().OpenPlan(SmallPlanRequest())),
                  [] { return false; }))));
  EXPECT_EQ(PlanCalls(server, "OK"), 1);
  EXPECT_EQ(MetricValue(*server.service, "open_streams"), 0);
}

TEST(PlanServingTest, IsUnderTheLimitsOfAMatrix) {
  for (const auto& [field, name] :
       {std::pair<int64_t Limits::*, const char*>(&Limits::max_axis_names,
                                                  "max_axis_names"),
        {&Limits::max_cells, "max_cells"},
        {&Limits::max_request_bytes, "max_request_bytes"}}) {
    Limits limits;
    limits.*field = 1;
    EXPECT_THAT(LocalServer(limits)
                    .client->PlanServing(SmallPlanRequest())
                    .status()
                    .ToString(),
                ::testing::HasSubstr(name));
  }
}

TEST(PlanServingTest, QueuesWithTheSweepsAndEndsWhenItsClientGoes) {
  Limits limits;
  limits.max_queued_sweeps = 1;
  const LocalServer server(limits);
  BusySweeps busy(*server.service);
  RawCall waiting(server.raw, kPlanPath,
                  SmallPlanRequest().SerializeAsString());
  EXPECT_TRUE(Eventually([&] {
    return MetricValue(*server.service, R"(queued_sweeps{size="small"})") == 1;
  }));
  EXPECT_THAT(
      server.client->PlanServing(SmallPlanRequest()),
      FailsWith(absl::StatusCode::kResourceExhausted, "max_queued_sweeps"));
  waiting.Cancel();
  // The one connection keeps this call behind the cancellation.
  RawCall later(server.raw, kPlanPath, SmallPlanRequest().SerializeAsString());
  EXPECT_FALSE(later.Finish().ok());
  busy.Release();
  EXPECT_TRUE(Eventually([&] { return PlanCalls(server, "CANCELLED") == 1; }));
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "open_streams") == 0; }));
}

TEST(PlanServingTest, EndsAtItsDeadline) {
  const auto service = Unwrap(Service::Create(QuietOptions()));
  EXPECT_EQ(AwaitCollected(CollectPlan, *service, SmallPlanRequest(),
                           {.deadline = CallClock::now()})
                .status()
                .code(),
            absl::StatusCode::kDeadlineExceeded);
}

}  // namespace

}  // namespace fitmatrix
