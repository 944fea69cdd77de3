// Long streams: their rate, and the server's memory.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fitmatrix/v1/fit_service.grpc.pb.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/cli/report/wording.h"
#include "tests/benchmarks/bench.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

// The ceiling for a stream: a server that only sends messages it already has.
class PrebuiltRows : public v1::FitService::Service {
 public:
  // Keeps a sample from all depths of the real stream for `request`.
  PrebuiltRows(const GrpcClient& real,
               const v1::EvaluateMatrixRequest& request) {
    constexpr int kSampleStride = 50;
    int message_count = 0;
    Require(real.EvaluateMatrix(
        request, [&](const v1::EvaluateMatrixResponse& message) {
          if (message_count++ % kSampleStride == 0 && message.rows_size() > 0) {
            sample_.emplace_back(message).clear_summary();
          }
          return absl::OkStatus();
        }));
  }

  grpc::Status EvaluateMatrix(
      grpc::ServerContext* /*context*/,
      const v1::EvaluateMatrixRequest* request,
      grpc::ServerWriter<v1::EvaluateMatrixResponse>* writer) override {
    int64_t left = request->limit();
    size_t next = 0;
    for (; left > sample_[next].rows_size();
         next = (next + 1) % sample_.size()) {
      writer->Write(sample_[next]);
      left -= sample_[next].rows_size();
    }
    v1::EvaluateMatrixResponse last = sample_[next];
    while (last.rows_size() > left) last.mutable_rows()->RemoveLast();
    last.mutable_summary()->set_row_count(request->limit());
    writer->Write(last);
    return grpc::Status::OK;
  }

 private:
  std::vector<v1::EvaluateMatrixResponse> sample_;
};

void CompareWithPrebuiltRows(benchmark::State& state, Bench& bench) {
  const int64_t row_count = std::min<int64_t>(1'000'000, bench.cell_count());
  const auto next = [&] {
    return bench.NextMatrix(v1::RANK_BY_SCORE, row_count);
  };
  const BenchServer real;
  PrebuiltRows service(real.client(), next());
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                           &port);
  const std::unique_ptr<grpc::Server> server =
      builder.RegisterService(&service).BuildAndStart();
  const std::unique_ptr<GrpcClient> client = Required(
      GrpcClient::Create({.server = absl::StrCat("127.0.0.1:", port)}));

  std::vector<double> prebuilt;
  const double seconds = MedianSeconds(state, [&] {
    prebuilt.push_back(SecondsForMatrix(*client, next(), row_count));
    return SecondsForMatrix(real.client(), next(), row_count);
  });
  const double baseline = Quantile(prebuilt, 0.5);
  const double millions = static_cast<double>(row_count) / 1e6;
  bench.Record(CountText(row_count) + " ranked rows against prebuilt",
               absl::StrFormat("%.2fM against %.2fM rows/s", millions / seconds,
                               millions / baseline),
               baseline / seconds, {Target::kAtLeast, 0.5, "×"});
}

void ExportWholeGrid(benchmark::State& state, Bench& bench, v1::RankBy rank_by,
                     const std::string& measure) {
  const BenchServer server;
  const double seconds = MedianSeconds(state, [&] {
    return SecondsForMatrix(server.client(), bench.NextMatrix(rank_by, 0),
                            bench.cell_count());
  });
  bench.Record(
      measure,
      absl::StrFormat("%.1f s, %.2fM rows/s", seconds,
                      static_cast<double>(bench.cell_count()) / seconds / 1e6),
      server.PeakMegabytes(), {Target::kAtMost, 256, " MB"});
}

void ExportColumns(benchmark::State& state, Bench& bench) {
  const BenchServer server;
  const double seconds = MedianSeconds(state, [&] {
    v1::EvaluateMatrixRequest request = bench.NextMatrix(v1::RANK_BY_NONE, 0);
    for (const char* column :
         {"model_id", "hardware_id", "quant", "workload", "fit", "score",
          "memory.required_gib", "speed.decode_tokens_per_second"}) {
      request.add_columns(column);
    }
    return SecondsForMatrix(server.client(), request, bench.cell_count());
  });
  const double rate = static_cast<double>(bench.cell_count()) / seconds;
  bench.Record("Whole grid in 8 columns",
               absl::StrFormat("%.1f s, %.1fM rows/s", seconds, rate / 1e6),
               rate / bench.peer_cells_per_second(),
               {Target::kAtLeast, 6, "× peer"});
  bench.Record("Whole grid in 8 columns, peak memory", "",
               server.PeakMegabytes(), {Target::kAtMost, 256, " MB"});
}

// From the command line, with no server.
void CompareJsonLinesWithCsv(benchmark::State& state, Bench& bench) {
  const auto seconds_for = [](const std::string& format) {
    return SecondsFor([&] {
      const ProcessResult result = RunProcess(
          {FitmatrixBinary(), "matrix", "--rank_by=none", "--limit=1M",
           "--output=/dev/null", "--format=" + format});
      if (result.exit_code != 0) Require(absl::InternalError(result.err));
    });
  };
  std::vector<double> csv;
  const double seconds = MedianSeconds(state, [&] {
    csv.push_back(seconds_for("csv"));
    return seconds_for("jsonl");
  });
  const double baseline = Quantile(csv, 0.5);
  bench.Record("1,000,000 rows as JSON Lines against CSV",
               absl::StrFormat("%.1f against %.1f s", seconds, baseline),
               seconds / baseline, {Target::kAtMost, 4, "×"});
}

}  // namespace

void AddStreamBenchmarks(Bench& bench) {
  AddBenchmark("stream", 3, [&bench](benchmark::State& state) {
    CompareWithPrebuiltRows(state, bench);
  });
  AddBenchmark("export/columns", 3, [&bench](benchmark::State& state) {
    ExportColumns(state, bench);
  });
  AddBenchmark("export/jsonl", 3, [&bench](benchmark::State& state) {
    CompareJsonLinesWithCsv(state, bench);
  });
  AddBenchmark("export/ranked", 1, [&bench](benchmark::State& state) {
    ExportWholeGrid(state, bench, v1::RANK_BY_SCORE, "Whole grid, ranked");
  });
  AddBenchmark("export/unranked", 1, [&bench](benchmark::State& state) {
    ExportWholeGrid(state, bench, v1::RANK_BY_NONE, "Whole grid, unranked");
  });
}

}  // namespace fitmatrix
