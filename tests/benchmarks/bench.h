// What the benchmarks share: the grid, real servers, and the table of results.

#ifndef FITMATRIX_TESTS_BENCHMARKS_BENCH_H_
#define FITMATRIX_TESTS_BENCHMARKS_BENCH_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "benchmark/benchmark.h"
#include "catalog/catalog.h"
#include "engine/calibrate/accuracy.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/terminal/page.h"
#include "server/grpc/grpc_client.h"
#include "tests/support/server_process.h"

namespace fitmatrix {

// The peer's rate that the whole grid should beat, which defines the time T.
inline constexpr double kPeerMultiple = 200;

// A figure's target.
struct Target {
  enum Side : uint8_t { kAtLeast, kAtMost };
  Side side;
  double bound;
  std::string unit;
};

class Bench {
 public:
  // The grid has the first `model_count` models, or all if that is 0.
  // `peer_cells_per_second` is 0 if there is no peer to compare with.
  Bench(int model_count, double peer_cells_per_second);

  const v1::CatalogFile& catalog() const { return catalog_->contents(); }
  int64_t cell_count() const;
  double peer_cells_per_second() const { return peer_cells_per_second_; }

  // The whole grid, and one pairing. No two requests are alike, so that no
  // cache of answers could help.
  v1::EvaluateMatrixRequest NextMatrix(v1::RankBy rank_by, int64_t limit) const;
  v1::EvaluateRequest NextPairing(v1::View view) const;

  // Each adds a row to the table. A `ratio` that is not finite has no baseline.
  void Record(const std::string& measure, const std::string& figure,
              double ratio, const Target& target);
  void RecordRate(const std::string& measure, double seconds,
                  double least_peer_multiple);
  void RecordTime(const std::string& measure, double seconds, double max_in_t);

  std::string ResultsPage(Look look) const;

 private:
  double t_seconds() const;

  std::shared_ptr<const Catalog> catalog_;
  int model_count_;
  double peer_cells_per_second_;
  std::vector<TableRow> results_;
};

// A `fitmatrix serve` with its default settings but `flags`, and its client.
class BenchServer {
 public:
  explicit BenchServer(std::vector<std::string> flags = {});

  const std::string& address() const { return process_.address(); }
  const GrpcClient& client() const { return *client_; }

  // The most memory that it has held, in 10^6 bytes.
  double PeakMegabytes() const;

 private:
  ServerProcess process_;
  std::unique_ptr<GrpcClient> client_;
};

// A failed call has no time worth reporting, so it ends the program.
void Require(const absl::Status& status);
template <typename T>
T Required(absl::StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

double SecondsFor(absl::FunctionRef<void()> work);

// Returns the seconds to receive and parse all of a matrix. Unless `row_count`
// is 0, it must have that many rows.
double SecondsForMatrix(const GrpcClient& client,
                        const v1::EvaluateMatrixRequest& request,
                        int64_t row_count);

// Calls `measure` once an iteration, and returns the median of its seconds.
double MedianSeconds(benchmark::State& state,
                     absl::FunctionRef<double()> measure);

// Registers a benchmark that runs once, for `iterations` timed by itself.
void AddBenchmark(const std::string& name, int iterations,
                  std::function<void(benchmark::State&)> run);

void AddSweepBenchmarks(Bench& bench);
void AddStreamBenchmarks(Bench& bench);
void AddCallBenchmarks(Bench& bench);

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_BENCHMARKS_BENCH_H_
