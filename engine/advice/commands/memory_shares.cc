#include "engine/advice/commands/memory_shares.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

// One device's memory, in GiB.
struct DeviceBudget {
  double available;
  double used;       // By the run, without its headroom.
  double kept_free;  // Its headroom, less what a tight fit takes of that.
  // What the process holds before it first looks at the memory, and so leaves
  // out of its share: its context, and its buffers for the other devices.
  double at_start;
  // What it sees as the whole, which in a shared pool has the system's part.
  double total;
};

std::vector<DeviceBudget> DeviceBudgets(const EvaluatedCell& current) {
  const Device& largest = current.cell.device();
  const double at_start = largest.memory.context_gib +
                          (current.options().device_count() > 1
                               ? current.FindEngine()->rules().collective_gib()
                               : 0);
  std::vector<DeviceBudget> budgets;
  const auto add = [&](const auto& device) {
    const double available = device.available_gib();
    const double used = device.required_gib() - device.headroom_gib();
    budgets.push_back(
        {.available = available,
         .used = used,
         .kept_free = std::min(device.headroom_gib(), available - used),
         .at_start = at_start,
         .total = largest.has_dedicated_memory()
                      ? available + current.options().reserved_memory_gib()
                      : KnownOr(largest.entry->reported_memory_gib(),
                                largest.entry->memory_gib())});
  };
  if (current.evaluation.devices().empty()) add(current.memory());
  for (const v1::DeviceShare& device : current.evaluation.devices())
    add(device);
  return budgets;
}

std::string ShareText(double share) {
  return absl::StrFormat("%.2f", std::clamp(share, 0.01, 0.99));
}

// For a pool that would not start if it were any smaller.
double RoundedUp(double share) { return std::ceil(100 * share) / 100; }

// One share applies to all the devices. The runtime stops if that much of any
// is not free when it starts.
std::string WholeShare(const EvaluatedCell& current, double stated) {
  double usual = 0;
  double least = 0;
  double most = 1;
  for (const DeviceBudget& device : DeviceBudgets(current)) {
    usual = std::max(usual, (device.available - device.kept_free) /
                                (device.available +
                                 current.options().reserved_memory_gib()));
    least = std::max(least, (device.used - device.at_start) / device.total);
    most = std::min(most, (device.available - device.at_start) / device.total);
  }
  if (stated > 0 && stated <= most) return absl::StrCat(stated);
  const double share = std::min(std::max({stated, usual, RoundedUp(least)}),
                                std::floor(100 * most) / 100);
  // The tightest fits have no hundredth between the two.
  return share >= least
             ? ShareText(share)
             : absl::StrFormat("%.3f", std::floor(1000 * most) / 1000);
}

// It is a share of what is free at the start.
std::string WeightsAndCacheShare(const EvaluatedCell& current) {
  const double buffers_gib =
      current.memory().runtime_gib() / current.options().device_count();
  double share = 0;
  for (const DeviceBudget& device : DeviceBudgets(current)) {
    const double free_gib = device.available - device.at_start;
    share = std::max(
        {share, (device.available - device.kept_free - buffers_gib) / free_gib,
         RoundedUp((device.used - buffers_gib) / free_gib)});
  }
  return ShareText(share);
}

std::string CacheShare(const v1::Memory& memory) {
  const double free_gib =
      memory.available_gib() - memory.weights_gib() - memory.runtime_gib();
  const double pool_gib =
      std::max(memory.kv_cache_gib(), free_gib - memory.headroom_gib());
  return ShareText(RoundedUp(pool_gib / std::max(free_gib, pool_gib)));
}

}  // namespace

void SetMemoryShares(const EvaluatedCell& current, v1::LaunchValues& values) {
  const double stated = current.FindEngine()->rules().has_server()
                            ? current.options().memory_utilization()
                            : 0;
  values.set_memory_share(WholeShare(current, stated));
  values.set_static_memory_share(stated > 0 ? absl::StrCat(stated)
                                            : WeightsAndCacheShare(current));
  values.set_cache_memory_share(stated > 0 ? absl::StrCat(stated)
                                           : CacheShare(current.memory()));
}

}  // namespace fitmatrix
