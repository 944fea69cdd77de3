// EvaluateBatch over gRPC, and the versions on every call.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "fitmatrix/v1/catalog_service.grpc.pb.h"
#include "fitmatrix/v1/fit_service.grpc.pb.h"
#include "grpcpp/grpcpp.h"
#include "tests/server/local_server.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

// Each has a context of 1,000 tokens more than its index.
v1::EvaluateBatchRequest BatchOf(int count) {
  v1::EvaluateRequest request = OneCellRequest();
  request.set_quant("Q4_K_M");
  v1::EvaluateBatchRequest batch;
  for (int i = 0; i < count; ++i) {
    request.mutable_options()->set_context_tokens(1000 + i);
    *batch.add_requests() = request;
  }
  return batch;
}

double BatchCalls(const LocalServer& server, const std::string& code) {
  return MetricValue(*server.service,
                     "calls_total{code=\"" + code +
                         R"(",method="EvaluateBatch",transport="grpc"})");
}

double GoodResults(const LocalServer& server) {
  return MetricValue(*server.service, R"(batch_results_total{result="ok"})");
}

TEST(BatchServiceTest, ABadItemFailsAloneAndALongBatchWhole) {
  const LocalServer server({.max_batch_requests = 600});
  v1::EvaluateBatchRequest batch = BatchOf(600);
  batch.mutable_requests(7)->set_hardware("rtx-4091-24gb");
  v1::EvaluateBatchResponse all;
  const auto keep = [&](const v1::EvaluateBatchResponse& message) {
    all.MergeFrom(message);
    return absl::OkStatus();
  };
  ASSERT_EQ(server.client->EvaluateBatch(batch, keep), absl::OkStatus());
  ASSERT_EQ(all.results_size(), 600);
  EXPECT_EQ(all.results(7).error_code(), grpc::StatusCode::NOT_FOUND);
  EXPECT_THAT(
      all.results(599).response(),
      EqualsProto(Unwrap(server.client->Evaluate(batch.requests(599)))));
  EXPECT_EQ(BatchCalls(server, "OK"), 1);
  EXPECT_EQ(GoodResults(server), 599);
  EXPECT_EQ(
      MetricValue(*server.service, R"(batch_results_total{result="failed"})"),
      1);

  EXPECT_THAT(
      server.client->EvaluateBatch(BatchOf(601), keep),
      FailsWith(absl::StatusCode::kInvalidArgument, "max_batch_requests"));
  EXPECT_EQ(server.client->EvaluateBatch({}, keep), absl::OkStatus());
  EXPECT_EQ(all.results_size(), 600);
}

TEST(BatchServiceTest, AReaderThatStopsHoldsAStreamButNotTheWork) {
  const LocalServer server({.max_open_streams = 1});
  RawCall call(server.raw, kBatchPath, BatchOf(5000).SerializeAsString());
  v1::EvaluateBatchResponse first;
  ASSERT_TRUE(call.Read(&first));
  EXPECT_THAT(
      server.client->EvaluateBatch(
          BatchOf(1), [](const auto&) { return absl::OkStatus(); }),
      FailsWith(absl::StatusCode::kResourceExhausted, "max_open_streams"));
  call.Cancel();
  EXPECT_TRUE(Eventually([&] { return BatchCalls(server, "CANCELLED") == 1; }));
  EXPECT_LT(GoodResults(server), 3000);
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "open_streams") == 0; }));
}

// Answers one request of each call with its context, and then breaks.
class BreakingBatchService : public v1::FitService::Service {
  grpc::Status EvaluateBatch(
      grpc::ServerContext* /*context*/, const v1::EvaluateBatchRequest* batch,
      grpc::ServerWriter<v1::EvaluateBatchResponse>* writer) override {
    v1::EvaluateBatchResponse message;
    *message.add_results()
         ->mutable_response()
         ->mutable_evaluation()
         ->mutable_options() = batch->requests(0).options();
    writer->Write(message);
    return {grpc::StatusCode::UNAVAILABLE, "lost"};
  }
};

TEST(BatchServiceTest, TheClientContinuesOneThatBreaks) {
  BreakingBatchService service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                           &port);
  const auto server = builder.RegisterService(&service).BuildAndStart();
  std::vector<std::pair<int, int>> seen;
  EXPECT_EQ(
      Unwrap(
          GrpcClient::Create({.server = "127.0.0.1:" + std::to_string(port)}))
          ->EvaluateBatch(
              BatchOf(3),
              [&](const v1::EvaluateBatchResponse& message) {
                const auto& result = message.results(0);
                seen.emplace_back(
                    result.index(),
                    result.response().evaluation().options().context_tokens());
                return absl::OkStatus();
              }),
      absl::OkStatus());
  const std::vector<std::pair<int, int>> expected = {
      {0, 1000}, {1, 1001}, {2, 1002}};
  EXPECT_EQ(seen, expected);
}

TEST(VersionsTest, EveryKindOfCallHasThemInItsMetadata) {
  const LocalServer server;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel = grpc::CreateCustomChannel(
      server.grpc->address(), grpc::InsecureChannelCredentials(), arguments);
  const auto fit = v1::FitService::NewStub(channel);
  std::vector<grpc::ClientContext> calls(4);

  v1::EvaluateResponse report;
  ASSERT_TRUE(fit->Evaluate(&calls.front(), OneCellRequest(), &report).ok());
  EXPECT_EQ(report.catalog_version(), BuiltInEngine().catalog().version());
  EXPECT_NE(report.engine_version(), "");
  v1::ListQuantsResponse quants;
  ASSERT_TRUE(v1::CatalogService::NewStub(channel)
                  ->ListQuants(&calls[1], {}, &quants)
                  .ok());
  v1::PlanServingResponse plans;
  ASSERT_TRUE(
      fit->PlanServing(
             &calls[2],
             ParseText<v1::PlanServingRequest>(
                 "model: 'qwen3-8b' hardware: 't4-16gb' quants: 'Q4_K_M' "
                 "options { traffic { requests_per_second: 0.1 } }"),
             &plans)
          .ok());
  EXPECT_EQ(plans.engine_version(), report.engine_version());
  v1::EvaluateMatrixRequest grid = EveryModelRequest(1);
  grid.set_limit(1);
  v1::EvaluateMatrixResponse rows;
  const auto reader = fit->EvaluateMatrix(&calls[3], grid);
  ASSERT_TRUE(reader->Read(&rows));
  EXPECT_TRUE(reader->Finish().ok());
  EXPECT_EQ(rows.catalog_version(), report.catalog_version());
  EXPECT_EQ(rows.summary().engine_version(), report.engine_version());

  for (const grpc::ClientContext& call : calls) {
    const auto& metadata = call.GetServerInitialMetadata();
    const auto value_of = [&](const char* key) {
      const auto entry = metadata.find(key);
      return entry == metadata.end()
                 ? ""
                 : std::string(entry->second.begin(), entry->second.end());
    };
    EXPECT_EQ(value_of("fitmatrix-catalog-version"), report.catalog_version());
    EXPECT_EQ(value_of("fitmatrix-engine-version"), report.engine_version());
  }
}

}  // namespace

}  // namespace fitmatrix
