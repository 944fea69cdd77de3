// The bounds by which a sweep skips cells, against the formula itself.

#include "engine/estimate/best_case.h"

#include "engine/answer/estimator.h"
#include "engine/answer/runtime_choice.h"
#include "engine/request/custom_entries.h"
#include "engine/request/options.h"
#include "tests/engine/random_requests.h"

namespace fitmatrix {
namespace {

// From the catalog, or one whose memory may be far slower than its host's.
const PreparedMachine& AnyHardware(Dice& dice, const PreparedCatalog& catalog,
                                   const Cell& cell, CustomEntries& custom) {
  if (dice.OneIn(2))
    return catalog.bare_device(dice.Below(catalog.contents().hardware_size()));
  if (dice.OneIn(2))
    return *Unwrap(custom.Add(catalog, "machine", dice.AnyMachine(), cell));
  v1::Hardware device;
  device.set_memory_gib(dice.OneOf({2, 12, 80, 5000}));
  device.set_bandwidth_gb_per_second(dice.OneOf({0.1, 10.0, 1e3, 1e6}));
  device.set_vendor(dice.OneOf({"NVIDIA", "AMD", "Apple"}));
  return *Unwrap(custom.Add(catalog, "custom_hardware", device));
}

TEST(BestCaseTest, NoCellBeatsIt) {
  const auto estimator = Estimator::Create(SharedCatalog());
  const PreparedCatalog& catalog = estimator->catalog();
  const v1::CatalogFile& all = catalog.contents();
  Dice dice(21);
  int running_count = 0;
  int close_count = 0;
  for (int round = 0; round < 400; ++round) {
    v1::Options options = dice.OneIn(3) ? v1::Options() : dice.AnyOptions();
    if (dice.OneIn(3))
      options.set_host_bandwidth_gb_per_second(dice.OneOf({5, 5000}));
    Cell cell = Unwrap(CellWithOptions(catalog, options));
    CustomEntries custom;
    const PreparedMachine& machine = AnyHardware(dice, catalog, cell, custom);
    const int count = dice.OneOf({1, 1, 1, 2, 8});
    cell.MoveTo(machine, count);
    for (int line = 0; line < 40; ++line) {
      cell.model = &catalog.model(dice.Below(all.models_size()));
      cell.quant = dice.Below(all.quants_size());
      cell.workload = dice.Below(all.workloads_size());
      const Figures real = estimator->Estimate(cell);
      if (!Runs(real.fit)) continue;
      ++running_count;
      const DeviceTerms terms = DescribeDeviceTerms(
          catalog, machine, ChooseRuntime(catalog, cell), cell.quant);
      const LeastWork work = DescribeLeastWork(catalog, cell);
      const float multiple = machine.is_bare() ? Narrow(count) : 1;
      const BestCase close =
          BestCaseOf(work, DescribeLeastCosts(cell, machine, count, terms), 1);
      for (const BestCase& best :
           {close,
            BestCaseOf(work, DescribeLeastCosts(cell, machine, 1, terms),
                       multiple),
            BestCaseOf(work, DescribeLeastCosts(cell, machine, count), 1)}) {
        ASSERT_TRUE(best.fit <= real.fit &&
                    best.decode_tokens_per_second >=
                        real.decode_tokens_per_second &&
                    best.decode_tokens_per_second * work.user_count >=
                        real.decode_tokens_per_second * real.user_count &&
                    1000 * best.ttft_s <= real.ttft_ms &&
                    BestScoreOf(DescribeBestScoreInputs(catalog, cell), best) >=
                        real.score)
            << cell.model->entry->id() << " at " << all.quants(cell.quant).id()
            << " on " << count << " of " << machine.id() << " with "
            << options.ShortDebugString();
      }
      if (close.decode_tokens_per_second < 2 * real.decode_tokens_per_second)
        ++close_count;
    }
  }
  EXPECT_GT(running_count, 2000);
  // A bound that is far off skips nothing.
  EXPECT_GT(close_count, running_count / 3);
}

}  // namespace
}  // namespace fitmatrix
