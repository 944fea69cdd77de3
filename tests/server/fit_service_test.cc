#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "server/core/collect.h"
#include "tests/server/local_server.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

using ::absl::StatusCode;

// Over 600 million cells, under a ranking that lets none be skipped. No test
// waits for it.
v1::EvaluateMatrixRequest HugeSweepRequest() {
  v1::EvaluateMatrixRequest request;
  for (int count = 1; count <= 64; ++count) request.add_device_counts(count);
  request.set_rank_by(v1::RANK_BY_VALUE);
  request.set_limit(100'000);
  return request;
}

TEST(FitServiceTest, AnswersAsTheEngineDoesAndCountsIt) {
  const LocalServer server;
  const v1::EvaluateRequest cell = OneCellRequest();
  EXPECT_THAT(Unwrap(server.client->Evaluate(cell)),
              EqualsProto(Unwrap(BuiltInEngine().Evaluate(cell))));
  v1::EvaluateMatrixRequest grid = EveryModelRequest(8);
  grid.set_limit(2000);
  EXPECT_TRUE(SameAnswer(Unwrap(ClientAnswer(*server.client, grid)),
                         EngineAnswer(BuiltInEngine(), grid)));

  const Service& service = *server.service;
  const Catalog& catalog = BuiltInEngine().catalog();
  EXPECT_EQ(server.MatrixCalls("OK"), 1);
  EXPECT_EQ(
      MetricValue(
          service,
          R"(call_duration_seconds_count{method="Evaluate",transport="grpc"})"),
      1);
  EXPECT_EQ(MetricValue(service, "cells_total"),
            catalog.contents().models_size() * 8);
  EXPECT_EQ(MetricValue(service, "rows_total"), 2000);
  EXPECT_EQ(MetricValue(service, "open_streams"), 0);
  EXPECT_EQ(MetricValue(service, R"(queued_sweeps{size="small"})"), 0);
  EXPECT_EQ(MetricValue(service,
                        "catalog_info{version=\"" + catalog.version() + "\"}"),
            1);
}

TEST(FitServiceTest, AnErrorKeepsItsCodeWhateverItQuotes) {
  const LocalServer server;
  v1::EvaluateRequest request = OneCellRequest();
  request.set_model("llama-3.1-8b-instrukt");
  EXPECT_THAT(server.client->Evaluate(request),
              FailsWith(StatusCode::kNotFound, "llama-3.1-8b-instruct"));
  for (int i = 0; i < 10'000; ++i) request.mutable_model()->append("\xc3\xa9");
  EXPECT_EQ(server.client->Evaluate(request).status().code(),
            BuiltInEngine().Evaluate(request).status().code());
}

TEST(FitServiceTest, AReaderThatStopsHoldsBackTheWorkAndLeavingEndsIt) {
  const LocalServer server;
  RawCall call(server.raw, kMatrixPath,
               LongExportRequest().SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(call.Read(&first));
  // Time enough for a server without backpressure to send as many again.
  EXPECT_TRUE(ClientAnswer(*server.client, EveryModelRequest(16)).ok());
  const double other_row_count =
      BuiltInEngine().catalog().contents().models_size() * 16;
  call.Cancel();
  EXPECT_TRUE(Eventually([&] { return server.MatrixCalls("CANCELLED") == 1; }));
  // The batch that was read, 64 kB in the window, and one in a stalled write.
  EXPECT_LE(MetricValue(*server.service, "rows_total") - other_row_count, 4000);
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "open_streams") == 0; }));
}

TEST(FitServiceTest, ASmallSweepOvertakesHugeOnesWhichCancellingStops) {
  const LocalServer server;
  const std::string huge = HugeSweepRequest().SerializeAsString();
  {
    std::vector<std::unique_ptr<RawCall>> calls;
    calls.reserve(6);
    for (int i = 0; i < 6; ++i) {
      calls.push_back(std::make_unique<RawCall>(server.raw, kMatrixPath, huge));
    }
    ASSERT_TRUE(Eventually([&] {
      return MetricValue(*server.service, R"(queued_sweeps{size="large"})") >=
             4;
    }));
    EXPECT_TRUE(ClientAnswer(*server.client, EveryModelRequest(1)).ok());
    EXPECT_GT(MetricValue(*server.service, R"(queued_sweeps{size="large"})"),
              0);
  }
  EXPECT_TRUE(Eventually([&] { return server.MatrixCalls("CANCELLED") == 6; }));
  // Only the small one was swept to its end.
  EXPECT_EQ(MetricValue(*server.service, "cells_total"),
            BuiltInEngine().catalog().contents().models_size());
}

TEST(FitServiceTest, ADeadlineStopsASweep) {
  const auto service = Unwrap(Service::Create(QuietOptions()));
  v1::EvaluateMatrixRequest request = HugeSweepRequest();
  request.set_limit(service->limits().max_http_rows);
  Caller caller;
  caller.deadline = caller.start + std::chrono::milliseconds(50);
  EXPECT_THAT(AwaitCollected(CollectMatrix, *service, request, caller),
              FailsWith(StatusCode::kDeadlineExceeded, "deadline"));
  EXPECT_EQ(MetricValue(*service, "cells_total"), 0);
}

TEST(FitServiceTest, AClientsDeadlineEndsItsStreamOnTheServer) {
  const LocalServer server;
  RawCall call(server.raw, kMatrixPath, LongExportRequest().SerializeAsString(),
               absl::Seconds(2));
  // The client's own notice of the deadline may arrive first, as a
  // cancellation.
  EXPECT_TRUE(Eventually([&] {
    return server.MatrixCalls("DEADLINE_EXCEEDED") == 1 ||
           server.MatrixCalls("CANCELLED") == 1;
  }));
  EXPECT_EQ(call.Finish().code(), StatusCode::kDeadlineExceeded);
}

TEST(FitServiceTest, ATokenResumesOnAnotherServerAndOnlyItsOwnRequest) {
  const LocalServer one;
  const LocalServer other;
  v1::EvaluateMatrixRequest request = EveryModelRequest(8);
  const MatrixAnswer unbroken = EngineAnswer(BuiltInEngine(), request);

  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(
      RawCall(one.raw, kMatrixPath, request.SerializeAsString()).Read(&first));
  ASSERT_FALSE(first.has_summary());
  MatrixAnswer joined;
  joined.Add(first);
  request.set_resume_token(first.resume_token());
  RawCall rest(other.raw, kMatrixPath, request.SerializeAsString());
  EXPECT_TRUE(joined.AddRest(rest).ok());
  EXPECT_TRUE(SameAnswer(joined, unbroken));

  const auto is_refused =
      FailsWith(StatusCode::kInvalidArgument, "resume_token");
  v1::EvaluateMatrixRequest damaged = request;
  char& middle =
      damaged.mutable_resume_token()->at(first.resume_token().size() / 2);
  middle = middle == 'A' ? 'B' : 'A';
  EXPECT_THAT(ClientAnswer(*other.client, damaged), is_refused);
  request.set_rank_by(v1::RANK_BY_DECODE);
  EXPECT_THAT(ClientAnswer(*other.client, request), is_refused);
}

TEST(FitServiceTest, ShardsMergedBySortKeyAreTheWholeAnswer) {
  const LocalServer server;
  for (const char* variant : {"rank_by: RANK_BY_PRICE", "rank_by: RANK_BY_NONE",
                              "rank_by: RANK_BY_DECODE best_per: AXIS_MODEL"}) {
    auto request = ParseText<v1::EvaluateMatrixRequest>(variant);
    request.MergeFrom(EveryModelRequest(3));
    const MatrixAnswer whole = EngineAnswer(BuiltInEngine(), request);

    std::vector<v1::Row> rows;
    request.set_shard_count(3);
    for (int shard = 0; shard < 3; ++shard) {
      request.set_shard_index(shard);
      const MatrixAnswer part = Unwrap(ClientAnswer(*server.client, request));
      EXPECT_LT(part.rows.size(), whole.rows.size());
      for (const std::string& row : part.rows) {
        rows.emplace_back().ParseFromString(row);
      }
    }
    std::sort(rows.begin(), rows.end(), [](const v1::Row& a, const v1::Row& b) {
      return a.sort_key() < b.sort_key();
    });
    MatrixAnswer merged{.summary = whole.summary};
    for (v1::Row& row : rows) {
      row.set_rank(std::ssize(merged.rows) + 1);
      row.clear_sort_key();
      merged.rows.push_back(row.SerializeAsString());
    }
    EXPECT_TRUE(SameAnswer(merged, whole)) << variant;
  }
}

TEST(ClientTest, TheCallersErrorEndsTheStream) {
  const LocalServer server;
  int message_count = 0;
  EXPECT_THAT(
      server.client->EvaluateMatrix(LongExportRequest(),
                                    [&](const v1::EvaluateMatrixResponse&) {
                                      ++message_count;
                                      return absl::InternalError("disk full");
                                    }),
      FailsWith(StatusCode::kInternal, "disk full"));
  EXPECT_EQ(message_count, 1);
}

TEST(ClientTest, GivesUpOnAServerThatStaysAway) {
  const LocalServer server;
  const auto client = Unwrap(
      GrpcClient::Create({.server = server.grpc->address(), .max_retries = 3}));
  const absl::Status status = client->EvaluateMatrix(
      LongExportRequest(), [&](const v1::EvaluateMatrixResponse&) {
        server.service->Drain(absl::ZeroDuration());
        return absl::OkStatus();
      });
  EXPECT_THAT(status,
              FailsWith(StatusCode::kUnavailable, server.grpc->address()));
  // The stream that was cut, and three refusals.
  EXPECT_EQ(server.MatrixCalls("UNAVAILABLE"), 4);
}

}  // namespace
}  // namespace fitmatrix
