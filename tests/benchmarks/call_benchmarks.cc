// Evaluate: its rate alone and in batches, its latency under load, and a new
// server's first answer.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "grpc/health/v1/health.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/security/credentials.h"
#include "tests/benchmarks/bench.h"

namespace fitmatrix {
namespace {

// Returns the calls a second that `method` answers, over about a second with
// enough in flight to keep the server busy.
template <typename Response, typename Request>
double CallsPerSecond(const BenchServer& server, const std::string& method,
                      const std::function<Request()>& next_request) {
  constexpr int kCallsInFlight = 32;
  struct Call {
    grpc::ClientContext context;
    Response response;
    grpc::Status status;
    std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
  };
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::TemplatedGenericStub<Request, Response> stub(grpc::CreateCustomChannel(
      server.address(), grpc::InsecureChannelCredentials(), arguments));
  grpc::CompletionQueue queue;
  const auto start = [&](std::optional<Call>& slot) {
    Call& call = slot.emplace();
    call.reader =
        stub.PrepareUnaryCall(&call.context, method, next_request(), &queue);
    call.reader->StartCall();
    call.reader->Finish(&call.response, &call.status, &slot);
  };

  std::vector<std::optional<Call>> slots(kCallsInFlight);
  int64_t answered = 0;
  const double seconds = SecondsFor([&] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    for (std::optional<Call>& slot : slots) start(slot);
    for (int open = kCallsInFlight; open > 0; ++answered) {
      void* tag = nullptr;
      bool ok = false;
      queue.Next(&tag, &ok);
      std::optional<Call>& slot = *static_cast<std::optional<Call>*>(tag);
      if (slot.has_value() && !slot->status.ok()) {
        Require(absl::InternalError(slot->status.error_message()));
      }
      if (std::chrono::steady_clock::now() < end) {
        start(slot);
      } else {
        --open;
      }
    }
  });
  return static_cast<double>(answered) / seconds;
}

void CompareWithHealth(benchmark::State& state, Bench& bench, v1::View view,
                       const std::string& measure, double least_share) {
  namespace health = ::grpc::health::v1;
  const BenchServer server;
  std::vector<double> health_rates;
  const double seconds_a_call = MedianSeconds(state, [&] {
    health_rates.push_back(
        CallsPerSecond<health::HealthCheckResponse, health::HealthCheckRequest>(
            server, "/grpc.health.v1.Health/Check",
            [] { return health::HealthCheckRequest(); }));
    return 1 / CallsPerSecond<v1::EvaluateResponse, v1::EvaluateRequest>(
                   server, "/fitmatrix.v1.FitService/Evaluate",
                   [&] { return bench.NextPairing(view); });
  });
  const double baseline = Quantile(health_rates, 0.5);
  bench.Record(measure,
               absl::StrFormat("%.0f against %.0f calls/s", 1 / seconds_a_call,
                               baseline),
               1 / seconds_a_call / baseline,
               {Target::kAtLeast, least_share, "×"});
}

double SecondsForEvaluate(const BenchServer& server,
                          const v1::EvaluateRequest& request) {
  return SecondsFor(
      [&] { Require(server.client().Evaluate(request).status()); });
}

// With no `quant`, each request is a search of them all for the best.
void CompareBatchWithCalls(benchmark::State& state, Bench& bench,
                           const std::string& quant,
                           const std::string& measure) {
  constexpr int kRequestCount = 5000;
  const auto next_batch = [&] {
    v1::EvaluateBatchRequest batch;
    for (int i = 0; i < kRequestCount; ++i) {
      *batch.add_requests() = bench.NextPairing(v1::VIEW_BASIC);
      batch.mutable_requests(i)->set_quant(quant);
    }
    return batch;
  };
  const BenchServer server;
  SecondsForEvaluate(server, bench.NextPairing(v1::VIEW_BASIC));  // Connects.
  std::vector<double> in_turn;
  const double seconds = MedianSeconds(state, [&] {
    const v1::EvaluateBatchRequest singles = next_batch();
    in_turn.push_back(0);
    for (const v1::EvaluateRequest& request : singles.requests())
      in_turn.back() += SecondsForEvaluate(server, request);
    const v1::EvaluateBatchRequest batch = next_batch();
    return SecondsFor([&] {
      Require(server.client().EvaluateBatch(
          batch, [](const v1::EvaluateBatchResponse& message) {
            for (const auto& result : message.results()) {
              if (result.error_code() != 0)
                return absl::InternalError(result.error_message());
            }
            return absl::OkStatus();
          }));
    });
  });
  const double baseline = Quantile(in_turn, 0.5);
  bench.Record(
      measure,
      absl::StrFormat("%.0f against %.0f ms", 1000 * seconds, 1000 * baseline),
      baseline / seconds, {Target::kAtLeast, 20, "×"});
}

void MeasureUnderSweeps(benchmark::State& state, Bench& bench, v1::View view,
                        const std::string& measure) {
  constexpr int kSweeperCount = 20;
  const BenchServer server;
  SecondsForEvaluate(server, bench.NextPairing(view));  // Connects.
  std::vector<std::jthread> sweepers;
  sweepers.reserve(kSweeperCount);
  for (int i = 0; i < kSweeperCount; ++i) {
    sweepers.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        SecondsForMatrix(server.client(),
                         bench.NextMatrix(v1::RANK_BY_DECODE, 100), 100);
      }
    });
  }
  std::vector<double> seconds;
  MedianSeconds(state, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return seconds.emplace_back(
        SecondsForEvaluate(server, bench.NextPairing(view)));
  });
  for (std::jthread& sweeper : sweepers) sweeper.request_stop();
  bench.RecordTime(measure, Quantile(seconds, 0.99), 0.25);
}

// It includes up to 10 ms of waiting to notice that the server listens.
void MeasureStart(benchmark::State& state, Bench& bench) {
  const double seconds = MedianSeconds(state, [&] {
    std::optional<BenchServer> server;
    return SecondsFor([&] {
      SecondsForEvaluate(server.emplace(), bench.NextPairing(v1::VIEW_FULL));
    });
  });
  bench.RecordTime("Start to first answer", seconds, 3);
}

}  // namespace

void AddCallBenchmarks(Bench& bench) {
  AddBenchmark("evaluate/basic", 3, [&bench](benchmark::State& state) {
    CompareWithHealth(state, bench, v1::VIEW_BASIC,
                      "Basic Evaluate against health", 0.5);
  });
  AddBenchmark("evaluate/full", 3, [&bench](benchmark::State& state) {
    CompareWithHealth(state, bench, v1::VIEW_FULL,
                      "Full Evaluate against health", 0.05);
  });
  AddBenchmark("batch/named_quant", 5, [&bench](benchmark::State& state) {
    CompareBatchWithCalls(state, bench, "Q4_K_M",
                          "A batch of 5,000 against calls in turn");
  });
  AddBenchmark("batch/best_quant", 5, [&bench](benchmark::State& state) {
    CompareBatchWithCalls(state, bench, "",
                          "The same, each choosing its quant");
  });
  AddBenchmark("under_load/basic", 500, [&bench](benchmark::State& state) {
    MeasureUnderSweeps(state, bench, v1::VIEW_BASIC,
                       "Basic Evaluate's p99 under 20 sweeps");
  });
  AddBenchmark("under_load/full", 500, [&bench](benchmark::State& state) {
    MeasureUnderSweeps(state, bench, v1::VIEW_FULL,
                       "Full Evaluate's p99 under 20 sweeps");
  });
  AddBenchmark("start", 7, [&bench](benchmark::State& state) {
    MeasureStart(state, bench);
  });
}

}  // namespace fitmatrix
