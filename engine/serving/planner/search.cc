#include "engine/serving/planner/search.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <queue>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "catalog/base/fields.h"
#include "engine/serving/open_loop.h"
#include "engine/serving/planner/setups.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

constexpr double kNoCostLimit = std::numeric_limits<double>::infinity();

// Each replica's rate must be one that Evaluate takes.
int32_t MostReplicas(const ServingQuestion& question) {
  const double least_rate =
      SpecOf(*v1::Traffic::descriptor()->FindFieldByNumber(
                 v1::Traffic::kRequestsPerSecondFieldNumber))
          .min();
  return static_cast<int32_t>(std::clamp<double>(
      question.requests_per_second() / (2 * least_rate), 1, kMaxReplicas));
}

// The costs of the best plans in hand. Thread-safe.
class Leaders {
 public:
  explicit Leaders(int32_t limit) : limit_(limit) {}

  // Returns the most that a plan may cost an hour and still be among them.
  double MostPerHour(bool doubted) const {
    const absl::MutexLock lock(&mutex_);
    if (std::ssize(best_) < limit_) return kNoCostLimit;
    const auto& [last_doubted, per_hour] = best_.top();
    if (last_doubted == doubted) return per_hour;
    return doubted ? 0 : kNoCostLimit;
  }

  void Add(bool doubted, double per_hour) {
    const absl::MutexLock lock(&mutex_);
    best_.emplace(doubted, per_hour);
    if (std::ssize(best_) > limit_) best_.pop();
  }

 private:
  const int32_t limit_;
  mutable absl::Mutex mutex_;
  std::priority_queue<std::pair<bool, double>> best_ ABSL_GUARDED_BY(mutex_);
};

// At one cost, the quant that loses less wins; then the plainer plan, which
// more was measured of; then the faster.
auto RankOfPlan(const FoundPlan& plan) {
  const v1::ParallelPlan& parallel = plan.cell.options.parallel();
  return std::tuple(plan.purchase.per_hour(),
                    -plan.cell.model->quants[plan.cell.quant].retention,
                    parallel.pipeline() > 1 || parallel.attention_data() > 1,
                    plan.state.tpot_s);
}

// Returns the plan with the fewest replicas of `run` that meet `targets`, if
// `most` do.
std::optional<FoundPlan> PlanWithin(const SolvedRun& run,
                                    const ReplicaSize& size,
                                    const LatencyTargets& targets,
                                    int32_t most) {
  const double rate = run.config.cell.options.traffic().requests_per_second();
  const ModelServer server = run.AsServer();
  OpenLoop loop(server.replica());
  const auto misses = [&](int32_t count) {
    return !targets.AreMetBy(loop.Solve(rate / count));
  };
  const double saturating = rate / loop.max_requests_per_second();
  if (most <= saturating || misses(most)) return std::nullopt;
  const auto counts =
      std::views::iota(static_cast<int32_t>(saturating) + 1, most);
  const auto first = std::ranges::partition_point(counts, misses);
  // Replicas that the last machine has room for cost nothing, and lower the
  // latency.
  FoundPlan plan = {
      .cell = run.config.cell,
      .purchase = size.CheapestFor(first == counts.end() ? most : *first)};
  const double share = rate / plan.purchase.replica_count();
  plan.cell.options.mutable_traffic()->set_requests_per_second(share);
  plan.state = loop.Solve(share);
  if (!targets.AreMetBy(plan.state)) return std::nullopt;
  return plan;
}

double LeastPerHour(const Supply& supply) {
  return supply.sizes.front().CheapestFor(1).per_hour();
}

double Excess(const LatencyTargets& times, const LatencyTargets& targets) {
  return std::max(times.ttft_p95_ms / targets.ttft_p95_ms,
                  times.tpot_ms / targets.tpot_ms);
}

void MergeLightLoad(const LightLoad& other, const LatencyTargets& targets,
                    LightLoad& load) {
  load.best_fit = std::min(load.best_fit, other.best_fit);
  if (!other.keeps_up) return;
  if (!std::exchange(load.keeps_up, true)) {
    load.best = other.best;
    load.nearest = other.nearest;
  }
  load.best = {
      .ttft_p95_ms = std::min(load.best.ttft_p95_ms, other.best.ttft_p95_ms),
      .tpot_ms = std::min(load.best.tpot_ms, other.best.tpot_ms)};
  if (Excess(other.nearest, targets) < Excess(load.nearest, targets))
    load.nearest = other.nearest;
}

}  // namespace

absl::StatusOr<std::vector<FoundPlan>> FindPlans(
    const ServingQuestion& question, const std::vector<Supply>& supplies,
    const LatencyTargets& targets, int32_t limit,
    absl::FunctionRef<bool()> cancelled) {
  // Once cheap machines have given a bound, dear ones need no trial at all.
  std::vector<const Supply*> order;
  order.reserve(supplies.size());
  for (const Supply& supply : supplies) order.push_back(&supply);
  std::ranges::stable_sort(
      order, {}, [](const Supply* supply) { return LeastPerHour(*supply); });

  const int32_t most_replicas = MostReplicas(question);
  Leaders leaders(limit);
  std::vector<FoundPlan> plans(order.size());
  ParallelFor(std::ssize(order), [&](int64_t i) {
    const Supply& supply = *order[i];
    FoundPlan& best = plans[i];
    for (const ReplicaSize& size : supply.sizes) {
      const double leaders_per_hour = leaders.MostPerHour(supply.doubted);
      const auto affordable = [&] {
        return size.MostWithin(
            best.supply == nullptr
                ? leaders_per_hour
                : std::min(leaders_per_hour, best.purchase.per_hour()),
            most_replicas);
      };
      if (affordable() == 0 || cancelled()) continue;
      ForEachSetup(question, size, [&](const SolvedRun& run) {
        std::optional<FoundPlan> plan =
            PlanWithin(run, size, targets, affordable());
        if (plan.has_value() &&
            (best.supply == nullptr || RankOfPlan(*plan) < RankOfPlan(best))) {
          best = *std::move(plan);
          best.supply = &supply;
        }
        return !cancelled();
      });
    }
    if (best.supply != nullptr)
      leaders.Add(supply.doubted, best.purchase.per_hour());
  });
  if (cancelled()) return absl::CancelledError();

  std::erase_if(plans,
                [](const FoundPlan& plan) { return plan.supply == nullptr; });
  std::ranges::sort(plans, {}, [](const FoundPlan& plan) {
    return std::tuple(plan.supply->doubted, RankOfPlan(plan), plan.supply);
  });
  plans.resize(std::min<size_t>(plans.size(), limit));
  return plans;
}

absl::StatusOr<LightLoad> FindLightLoad(const ServingQuestion& question,
                                        const std::vector<Supply>& supplies,
                                        absl::FunctionRef<bool()> cancelled) {
  const double rate = question.requests_per_second() / MostReplicas(question);
  std::vector<LightLoad> loads(supplies.size());
  ParallelFor(std::ssize(supplies), [&](int64_t i) {
    for (const ReplicaSize& size : supplies[i].sizes) {
      if (cancelled()) return;
      const v1::Fit fit =
          ForEachSetup(question, size, [&](const SolvedRun& run) {
            const ModelServer server = run.AsServer();
            const SteadyState state = OpenLoop(server.replica()).Solve(rate);
            const LatencyTargets times = {
                .ttft_p95_ms = 1000 * state.ttft_p95_s,
                .tpot_ms = 1000 * state.tpot_s};
            MergeLightLoad(
                {.keeps_up = !state.saturated, .best = times, .nearest = times},
                question.targets, loads[i]);
            return !cancelled();
          });
      loads[i].best_fit = std::min(loads[i].best_fit, fit);
    }
  });
  if (cancelled()) return absl::CancelledError();
  LightLoad all;
  for (const LightLoad& load : loads)
    MergeLightLoad(load, question.targets, all);
  return all;
}

}  // namespace fitmatrix
