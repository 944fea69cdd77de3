#include "tests/benchmarks/bench.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/load.h"
#include "engine/sweep/columns/column_values.h"
#include "server/cli/report/wording.h"
#include "server/core/service.h"

namespace fitmatrix {
namespace {

int64_t NextSerial() {
  static std::atomic<int64_t> serial = 0;
  return serial++;
}

// Under a gibibyte, and different for a million requests in a row.
double ReserveFor(int64_t serial) {
  constexpr int64_t kSteps = 1 << 20;
  return static_cast<double>(serial * 1021 % kSteps) / kSteps;
}

std::vector<std::string> WithUsualNiceness(std::vector<std::string> flags) {
  flags.push_back(
      absl::StrCat("--sweep_niceness=", ServiceOptions().sweep_niceness));
  return flags;
}

}  // namespace

Bench::Bench(int model_count, double peer_cells_per_second)
    : catalog_(Required(LoadCatalog())),
      model_count_(model_count > 0
                       ? std::min(model_count, catalog().models_size())
                       : catalog().models_size()),
      peer_cells_per_second_(peer_cells_per_second) {}

int64_t Bench::cell_count() const {
  return int64_t{model_count_} * catalog().hardware_size() *
         catalog().quants_size() * catalog().workloads_size();
}

v1::EvaluateMatrixRequest Bench::NextMatrix(v1::RankBy rank_by,
                                            int64_t limit) const {
  v1::EvaluateMatrixRequest request;
  if (model_count_ < catalog().models_size()) {
    for (int i = 0; i < model_count_; ++i) {
      request.add_models(catalog().models(i).id());
    }
  }
  request.set_rank_by(rank_by);
  request.set_limit(limit);
  request.mutable_options()->set_reserved_memory_gib(ReserveFor(NextSerial()));
  return request;
}

v1::EvaluateRequest Bench::NextPairing(v1::View view) const {
  const int64_t serial = NextSerial();
  const auto id_in = [serial](const auto& entries, int64_t stride) {
    return entries[static_cast<int>(serial * stride % entries.size())].id();
  };
  v1::EvaluateRequest request;
  request.set_model(id_in(catalog().models(), 101));
  request.set_hardware(id_in(catalog().hardware(), 103));
  request.set_workload(id_in(catalog().workloads(), 1));
  request.set_view(view);
  request.mutable_options()->set_reserved_memory_gib(ReserveFor(serial));
  return request;
}

double Bench::t_seconds() const {
  if (peer_cells_per_second_ <= 0) return std::nan("");
  return static_cast<double>(cell_count()) /
         (kPeerMultiple * peer_cells_per_second_);
}

void Bench::Record(const std::string& measure, const std::string& figure,
                   double ratio, const Target& target) {
  const bool at_least = target.side == Target::kAtLeast;
  const bool held = at_least ? ratio >= target.bound : ratio <= target.bound;
  const bool known = std::isfinite(ratio);
  results_.push_back(
      {measure, figure,
       known ? absl::StrFormat("%.*f%s", ratio < 20 ? 3 : 0, ratio, target.unit)
             : "",
       absl::StrCat(at_least ? "≥ " : "≤ ", target.bound, target.unit),
       !known ? Phrase("no peer")
       : held ? Phrase("held", Ink::kGreen)
              : Phrase("MISSED", Ink::kRed)});
}

void Bench::RecordRate(const std::string& measure, double seconds,
                       double least_peer_multiple) {
  Record(measure,
         absl::StrFormat("%.1f ms, %.0fM cells/s", 1000 * seconds,
                         static_cast<double>(cell_count()) / seconds / 1e6),
         kPeerMultiple * t_seconds() / seconds,
         {Target::kAtLeast, least_peer_multiple, "× peer"});
}

void Bench::RecordTime(const std::string& measure, double seconds,
                       double max_in_t) {
  Record(measure, absl::StrFormat("%.1f ms", 1000 * seconds),
         seconds / t_seconds(), {Target::kAtMost, max_in_t, " T"});
}

std::string Bench::ResultsPage(Look look) const {
  Page page(look);
  page.Line();
  page.Paragraph(absl::StrCat(
      "The grid has ", PluralText(cell_count(), "cell"), ". ",
      peer_cells_per_second_ > 0
          ? absl::StrFormat("The peer, fitllm, evaluates %.2fM cells/s; at "
                            "%.0f times that, the grid takes T = %.1f ms.",
                            peer_cells_per_second_ / 1e6, kPeerMultiple,
                            1000 * t_seconds())
          : "The peer was not run, so T is not known."));
  page.Line();
  page.Table(
      {{"Measure"}, {"Figure"}, {"Ratio", true}, {"Target", true}, {"Result"}},
      results_);
  return page.Take();
}

BenchServer::BenchServer(std::vector<std::string> flags)
    : process_(WithUsualNiceness(std::move(flags))),
      client_(Required(GrpcClient::Create({.server = process_.address()}))) {}

double BenchServer::PeakMegabytes() const {
  std::ifstream status(absl::StrCat("/proc/", process_.pid(), "/status"));
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  if (!(status >> kibibytes)) {
    Require(absl::NotFoundError("/proc does not give the server's VmHWM"));
  }
  return kibibytes * 1024 / 1e6;
}

void Require(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << '\n';
  std::_Exit(EXIT_FAILURE);
}

double SecondsFor(absl::FunctionRef<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

double SecondsForMatrix(const GrpcClient& client,
                        const v1::EvaluateMatrixRequest& request,
                        int64_t row_count) {
  int64_t received = 0;
  const double seconds = SecondsFor([&] {
    Require(client.EvaluateMatrix(
        request, [&](const v1::EvaluateMatrixResponse& message) {
          received += RowCountOf(message);
          return absl::OkStatus();
        }));
  });
  if (row_count > 0 && received != row_count) {
    Require(absl::InternalError(
        absl::StrCat("expected ", row_count, " rows, and got ", received)));
  }
  return seconds;
}

double MedianSeconds(benchmark::State& state,
                     absl::FunctionRef<double()> measure) {
  std::vector<double> seconds;
  while (state.KeepRunning()) {
    state.SetIterationTime(seconds.emplace_back(measure()));
  }
  return Quantile(std::move(seconds), 0.5);
}

void AddBenchmark(const std::string& name, int iterations,
                  std::function<void(benchmark::State&)> run) {
  benchmark::RegisterBenchmark(name.c_str(), std::move(run))
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace fitmatrix
