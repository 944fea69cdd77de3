// The top of the whole grid. A ranking skips the cells that a bound rules out.
// To count those that a filter on the score drops, a sweep must compute them
// all.

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/benchmarks/bench.h"

namespace fitmatrix {
namespace {

constexpr int kTopRows = 100;
constexpr int kSweepIterations = 15;
// The targets, as multiples of the peer's rate.
constexpr double kRankingMultiple = 1000;
constexpr double kEveryCellMultiple = 400;

using RequestChange = std::function<void(v1::EvaluateMatrixRequest&)>;

// A question about the whole grid.
struct Question {
  std::string name;
  std::string words;
  v1::RankBy rank_by = v1::RANK_BY_SCORE;
  RequestChange change;
  int limit = kTopRows;

  // `more` adds hardware to the request.
  double Seconds(const BenchServer& server, const Bench& bench,
                 const v1::EvaluateMatrixRequest& more = {}) const {
    v1::EvaluateMatrixRequest request = bench.NextMatrix(rank_by, limit);
    if (change) change(request);
    request.MergeFrom(more);
    return SecondsForMatrix(server.client(), request, change ? 0 : limit);
  }
};

Question ByScore() { return {.name = "score", .words = "by score"}; }

Question ByDecode() {
  return {
      .name = "decode", .words = "by decode", .rank_by = v1::RANK_BY_DECODE};
}

Question EveryCell() {
  return {.name = "every_cell",
          .words = "with every cell computed",
          .change = [](auto& request) {
            request.set_explain(true);
            request.mutable_filter()->set_min_score(1);
          }};
}

double MedianSweepSeconds(benchmark::State& state, const Bench& bench,
                          const Question& question) {
  const BenchServer server;
  return MedianSeconds(state, [&] { return question.Seconds(server, bench); });
}

void AddRate(Bench& bench, const Question& question, double peer_multiple) {
  AddBenchmark("top/" + question.name, kSweepIterations,
               [=, &bench](benchmark::State& state) {
                 bench.RecordRate("Top 100 " + question.words,
                                  MedianSweepSeconds(state, bench, question),
                                  peer_multiple);
               });
}

void AddTime(Bench& bench, const Question& question) {
  AddBenchmark(
      question.name, kSweepIterations, [=, &bench](benchmark::State& state) {
        bench.RecordTime(question.words,
                         MedianSweepSeconds(state, bench, question), 2);
      });
}

// Here and below the two sides take turns, so that a busy moment on the machine
// slows both.
void CompareThreads(benchmark::State& state, Bench& bench,
                    const Question& question) {
  const BenchServer one({"--threads=1"});
  const BenchServer two({"--threads=2"});
  std::vector<double> alone;
  const double paired = MedianSeconds(state, [&] {
    alone.push_back(question.Seconds(one, bench));
    return question.Seconds(two, bench);
  });
  const double baseline = Quantile(alone, 0.5);
  bench.Record(
      "2 threads against 1, " + question.words,
      absl::StrFormat("%.1f against %.1f ms", 1000 * paired, 1000 * baseline),
      baseline / paired, {Target::kAtLeast, 1.7, "×"});
}

// Ten variants of each of the catalog's devices.
v1::EvaluateMatrixRequest TenfoldHardware(const Bench& bench) {
  v1::EvaluateMatrixRequest request;
  for (int variant = 0; variant < 10; ++variant) {
    for (const v1::Hardware& original : bench.catalog().hardware()) {
      v1::Hardware& device = *request.add_custom_hardware();
      device = original;
      device.set_id(absl::StrCat(original.id(), "-variant-", variant));
      device.set_bandwidth_gb_per_second(original.bandwidth_gb_per_second() *
                                         (1 + variant / 100.0));
      device.clear_aliases();
      device.clear_sources();
      device.clear_notes();
    }
  }
  return request;
}

void CompareGridSizes(benchmark::State& state, Bench& bench,
                      const Question& question) {
  const std::string measure = "10× the grid " + question.words;
  const BenchServer small;
  const BenchServer large;
  const v1::EvaluateMatrixRequest hardware = TenfoldHardware(bench);
  std::vector<double> usual;
  const double tenfold = MedianSeconds(state, [&] {
    usual.push_back(question.Seconds(small, bench));
    return question.Seconds(large, bench, hardware);
  });
  const double baseline = Quantile(usual, 0.5);
  bench.Record(
      measure + ": time",
      absl::StrFormat("%.1f against %.1f ms", 1000 * tenfold, 1000 * baseline),
      tenfold / baseline, {Target::kAtMost, 11, "×"});
  bench.Record(measure + ": memory",
               absl::StrFormat("%.0f against %.0f MB", large.PeakMegabytes(),
                               small.PeakMegabytes()),
               large.PeakMegabytes() - small.PeakMegabytes(),
               {Target::kAtMost, 64, " MB more"});
}

// A third each of single cards, sets of 2 to 8 like cards, and 2 to 4 unlike
// ones, in hosts of four sizes.
v1::EvaluateMatrixRequest ThousandMachines(const Bench& bench) {
  std::vector<std::string> cards;
  for (const v1::Hardware& device : bench.catalog().hardware()) {
    if (device.memory_kind() == v1::MEMORY_KIND_DEDICATED &&
        device.segment() != v1::SEGMENT_LAPTOP && device.vendor() == "NVIDIA") {
      cards.push_back(device.id());
    }
  }
  std::mt19937 random(1);
  v1::EvaluateMatrixRequest request;
  for (int i = 0; i < 1000; ++i) {
    v1::Machine& machine = *request.add_machines();
    machine.set_id(absl::StrCat("machine-", i));
    machine.mutable_host()->set_memory_gib(32 << (random() % 4));
    const bool mixed = i % 3 == 2;
    for (auto groups = mixed ? 2 + (random() % 3) : 1; groups > 0; --groups) {
      v1::DeviceGroup& group = *machine.add_devices();
      group.set_hardware(cards[random() % cards.size()]);
      if (i % 3 == 1) group.set_count(2 << (random() % 3));
    }
  }
  return request;
}

void CompareMachines(benchmark::State& state, Bench& bench) {
  const BenchServer server;
  const v1::EvaluateMatrixRequest machines = ThousandMachines(bench);
  std::vector<double> usual;
  const double seconds = MedianSeconds(state, [&] {
    usual.push_back(EveryCell().Seconds(server, bench));
    return EveryCell().Seconds(server, bench, machines);
  });
  const double device_rate =
      static_cast<double>(bench.cell_count()) / Quantile(usual, 0.5);
  const double machine_rate = static_cast<double>(bench.cell_count()) /
                              bench.catalog().hardware_size() *
                              machines.machines_size() / seconds;
  bench.Record("1,000 machines against the catalog, every cell",
               absl::StrFormat("%.0fM against %.0fM cells/s",
                               machine_rate / 1e6, device_rate / 1e6),
               machine_rate / device_rate, {Target::kAtLeast, 0.5, "×"});
}

// Every quant that a serving runtime loads is tried, whether or not it is
// published.
void TimePlans(benchmark::State& state, Bench& bench, const std::string& model,
               double min_decode, const std::string& measure) {
  const BenchServer server;
  v1::PlanServingRequest request;
  request.set_model(model);
  request.set_workload("chat");
  request.set_min_decode_tokens_per_second(min_decode);
  for (const v1::Quant& quant : bench.catalog().quants())
    request.add_quants(quant.id());
  double rate = 20;
  std::vector<double> sweeps;
  const double seconds = MedianSeconds(state, [&] {
    sweeps.push_back(ByDecode().Seconds(server, bench));
    request.mutable_options()->mutable_traffic()->set_requests_per_second(
        rate += 0.1);
    return SecondsFor([&] { Required(server.client().PlanServing(request)); });
  });
  bench.Record(measure,
               absl::StrFormat("%.0f ms; the grid by decode %.0f",
                               1000 * seconds, 1000 * Quantile(sweeps, 0.5)),
               1000 * seconds, {Target::kAtMost, 500, " ms"});
}

}  // namespace

void AddSweepBenchmarks(Bench& bench) {
  const std::vector<Question> rankings = {
      ByScore(),
      ByDecode(),
      {.name = "ttft", .words = "by first token", .rank_by = v1::RANK_BY_TTFT},
      {.name = "price", .words = "by price", .rank_by = v1::RANK_BY_PRICE},
      {.name = "value", .words = "by value", .rank_by = v1::RANK_BY_VALUE},
      {.name = "best_per_hardware",
       .words = "of the best per device",
       .change =
           [](auto& request) { request.add_best_per(v1::AXIS_HARDWARE); }},
      {.name = "ladder",
       .words = "of the price ladder",
       .change = [](auto& request) { request.set_pareto_only(true); }}};
  for (const Question& question : rankings)
    AddRate(bench, question, kRankingMultiple);
  AddRate(bench, EveryCell(), kEveryCellMultiple);
  AddTime(bench, {.name = "top/best_per_model",
                  .words = "Top 100, best per model",
                  .change = [](auto& request) {
                    request.add_best_per(v1::AXIS_MODEL);
                  }});
  AddTime(bench, {.name = "top/filter",
                  .words = "Top 100, 30 tok/s for $2,000",
                  .change = [](auto& request) {
                    v1::Filter& filter = *request.mutable_filter();
                    filter.set_min_decode_tokens_per_second(30);
                    filter.set_max_price_usd(2000);
                  }});
  AddTime(bench, {.name = "top/users",
                  .words = "Top 100, 8 users",
                  .change = [](auto& request) {
                    request.mutable_options()->set_concurrency(8);
                  }});
  for (const Question& question : {ByScore(), EveryCell()}) {
    AddBenchmark("threads/" + question.name, kSweepIterations,
                 [=, &bench](benchmark::State& state) {
                   CompareThreads(state, bench, question);
                 });
  }
  for (const Question& question : {ByScore(), ByDecode()}) {
    AddBenchmark("tenfold/" + question.name, kSweepIterations,
                 [=, &bench](benchmark::State& state) {
                   CompareGridSizes(state, bench, question);
                 });
  }
  AddBenchmark("plan/found", 7, [&bench](benchmark::State& state) {
    TimePlans(state, bench, "qwen3-30b-a3b", 40,
              "Plan serving over the whole catalog");
  });
  AddBenchmark("plan/missed", 7, [&bench](benchmark::State& state) {
    TimePlans(state, bench, "qwen3-30b-a3b", 5000,
              "The same, with a target that nothing meets");
  });
  AddBenchmark("machines", kSweepIterations, [&bench](benchmark::State& state) {
    CompareMachines(state, bench);
  });
  AddTime(bench,
          {.name = "recommendations",
           .words = "1,000 rows with recommendations",
           .change =
               [](auto& request) { request.set_include_recommendations(true); },
           .limit = 1000});
}

}  // namespace fitmatrix
