#include "server/core/limits.h"

#include <string>

#include "absl/time/clock.h"
#include "server/core/scheduler.h"
#include "tests/server/local_server.h"
#include "tests/support/busy_sweeps.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

Limits LimitsWith(int64_t Limits::* field, int64_t value) {
  Limits limits;
  limits.*field = value;
  return limits;
}

void ExpectRefusedByLimit(const absl::Status& status, const std::string& name) {
  EXPECT_THAT(
      status,
      ::testing::AnyOf(FailsWith(absl::StatusCode::kInvalidArgument, name),
                       FailsWith(absl::StatusCode::kResourceExhausted, name)));
}

TEST(LimitsTest, EachHasAFlagThatMustBePositive) {
  EXPECT_EQ(DescribeLimits().size(), sizeof(Limits) / sizeof(int64_t));
  for (const LimitDescription& limit : DescribeLimits()) {
    EXPECT_THAT(Service::Create(QuietOptions(LimitsWith(limit.field, 0))),
                FailsWith(absl::StatusCode::kInvalidArgument, limit.name));
  }
}

TEST(LimitsTest, SizeOfARequest) {
  Limits limits;
  limits.max_request_bytes = 1'000;
  limits.max_message_bytes = 10'000;
  const LocalServer server(limits);
  v1::EvaluateRequest cell = OneCellRequest();
  cell.set_workload(std::string(1'000, 'x'));
  ExpectRefusedByLimit(server.client->Evaluate(cell).status(),
                       "max_request_bytes");
  v1::EvaluateMatrixRequest grid;
  grid.add_models(std::string(1'000, 'x'));
  ExpectRefusedByLimit(ClientAnswer(*server.client, grid).status(),
                       "max_request_bytes");
  v1::DescribeModelRequest describe;
  describe.set_gguf_header(std::string(10'000, 'x'));
  ExpectRefusedByLimit(server.client->DescribeModel(describe).status(),
                       "max_message_bytes");
  EXPECT_TRUE(server.client->Evaluate(OneCellRequest()).ok());
}

TEST(LimitsTest, SizeOfAMatrix) {
  Limits limits;
  limits.max_axis_names = 3;
  limits.max_cells = 1'000;
  limits.max_ranked_rows = 100;
  limits.max_recommended_rows = 2;
  const LocalServer server(limits);
  const auto status_of = [&](const std::string& change) {
    v1::EvaluateMatrixRequest request = EveryModelRequest(1);
    request.MergeFrom(ParseText<v1::EvaluateMatrixRequest>(change));
    return ClientAnswer(*server.client, request).status();
  };
  ExpectRefusedByLimit(
      status_of(R"(limit: 1 quants: ["Q2_K", "Q6_K", "Q8_0"])"),
      "max_axis_names");
  ExpectRefusedByLimit(status_of("limit: 1 device_counts: 2 quants: 'Q8_0'"),
                       "max_cells");
  ExpectRefusedByLimit(status_of("limit: 101"), "max_ranked_rows");
  EXPECT_TRUE(status_of("limit: 100").ok());
  ExpectRefusedByLimit(status_of("limit: 3 include_recommendations: true"),
                       "max_recommended_rows");
  EXPECT_TRUE(status_of("limit: 2 include_recommendations: true").ok());
}

TEST(LimitsTest, RowsOverHttp) {
  const auto service = Unwrap(
      Service::Create(QuietOptions(LimitsWith(&Limits::max_http_rows, 1'500))));
  const Caller caller{.transport = Transport::kHttp};
  v1::EvaluateMatrixRequest request = EveryModelRequest(8);
  for (const int64_t limit : {0, 1'501}) {
    request.set_limit(limit);
    ExpectRefusedByLimit(
        AwaitCollected(CollectMatrix, *service, request, caller).status(),
        "max_http_rows");
  }
  request.set_limit(1'500);
  for (const auto& within : {request, EveryModelRequest(1)}) {
    MatrixAnswer answer;
    answer.Add(Unwrap(AwaitCollected(CollectMatrix, *service, within, caller)));
    EXPECT_TRUE(SameAnswer(answer, EngineAnswer(BuiltInEngine(), within)));
  }
}

TEST(LimitsTest, OpenStreams) {
  const LocalServer server(LimitsWith(&Limits::max_open_streams, 1));
  RawCall open(server.raw, kMatrixPath,
               LongExportRequest().SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(open.Read(&first));
  ExpectRefusedByLimit(
      ClientAnswer(*server.client, EveryModelRequest(1)).status(),
      "max_open_streams");
  EXPECT_TRUE(server.client->Evaluate(OneCellRequest()).ok());
  open.Cancel();
  EXPECT_TRUE(Eventually(
      [&] { return ClientAnswer(*server.client, EveryModelRequest(1)).ok(); }));
}

TEST(LimitsTest, QueuedSweeps) {
  const LocalServer server(LimitsWith(&Limits::max_queued_sweeps, 1));
  BusySweeps busy(*server.service);
  RawCall waiting(server.raw, kMatrixPath,
                  EveryModelRequest(1).SerializeAsString());
  EXPECT_TRUE(Eventually([&] {
    return MetricValue(*server.service, R"(queued_sweeps{size="small"})") == 1;
  }));
  ExpectRefusedByLimit(
      ClientAnswer(*server.client, EveryModelRequest(1)).status(),
      "max_queued_sweeps");
  busy.Release();
  EXPECT_TRUE(waiting.Finish().ok());
}

// Its cells are few enough to be small, but each has its own terms to work out.
TEST(LimitsTest, ANarrowGridQueuesByItsCost) {
  const LocalServer server(Limits{});
  const BusySweeps busy(*server.service, kSweepSizes[1].max_cost);
  RawCall narrow(server.raw, kMatrixPath,
                 ParseText<v1::EvaluateMatrixRequest>(
                     "hardware: 't4-16gb' device_counts: [1, 2, 4] limit: 1")
                     .SerializeAsString());
  EXPECT_TRUE(Eventually([&] {
    return MetricValue(*server.service, R"(queued_sweeps{size="medium"})") == 1;
  }));
  EXPECT_TRUE(ClientAnswer(*server.client, EveryModelRequest(1)).ok());
  narrow.Cancel();
}

TEST(LimitsTest, LifetimeEndsAStreamThatIsNotRead) {
  const LocalServer server(LimitsWith(&Limits::max_stream_seconds, 1));
  const RawCall stalled(server.raw, kMatrixPath,
                        LongExportRequest().SerializeAsString());
  EXPECT_TRUE(Eventually(
      [&] { return server.MatrixCalls("RESOURCE_EXHAUSTED") == 1; }));
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "open_streams") == 0; }));
}

TEST(LimitsTest, LifetimeTellsASlowReaderWhy) {
  const LocalServer server(LimitsWith(&Limits::max_stream_seconds, 1));
  RawCall slow(server.raw, kMatrixPath,
               LongExportRequest().SerializeAsString());
  v1::EvaluateMatrixResponse message;
  while (slow.Read(&message)) absl::SleepFor(absl::Milliseconds(50));
  ExpectRefusedByLimit(slow.Finish(), "max_stream_seconds");
}

TEST(LimitsTest, TheClientResumesPastTheLifetime) {
  const LocalServer server(LimitsWith(&Limits::max_stream_seconds, 2));
  int64_t row_count = 0;
  double first_stream_row_count = 0;
  const absl::Status status = server.client->EvaluateMatrix(
      LongExportRequest(), [&](const v1::EvaluateMatrixResponse& message) {
        if (row_count == 0) {
          EXPECT_TRUE(Eventually(
              [&] { return server.MatrixCalls("RESOURCE_EXHAUSTED") == 1; }));
          first_stream_row_count = MetricValue(*server.service, "rows_total");
        }
        for (const v1::Row& row : message.rows()) {
          if (row.rank() != ++row_count) return absl::DataLossError("a gap");
        }
        return static_cast<double>(row_count) > first_stream_row_count
                   ? absl::AbortedError("a second stream went on")
                   : absl::OkStatus();
      });
  EXPECT_THAT(status, FailsWith(absl::StatusCode::kAborted, "second stream"));
}

}  // namespace
}  // namespace fitmatrix
