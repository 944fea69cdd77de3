#include "engine/estimate/unit_costs.h"

#include <cmath>
#include <tuple>
#include <vector>

#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

// Stated rates are at boost clocks, which a card keeps only within its power
// limit.
double ThrottleOf(const Device& device, const SpeedConstants& k) {
  const double watts = device.entry->power_watts();
  if (watts == 0 || device.rates.assumed || !device.has_dedicated_memory()) {
    return 1;
  }
  const double draw =
      k.picojoules_per_flop * device.rates.vector_flops / kTera / watts;
  return std::sqrt(std::sqrt(1 + (draw * draw * draw * draw)));
}

}  // namespace

UnitCosts::UnitCosts(const PreparedCatalog& catalog, const Device& on,
                     const RuntimeChoice& choice, int quant,
                     const SpeedConstants& fitted)
    : device(on),
      engine(catalog.contents().runtimes(choice.runtime->stack.engine).rules()),
      constants(fitted),
      native(choice.matrix_speedup > 1),
      matrix_speedup(1 + ((choice.matrix_speedup - 1) * constants.native_gain)),
      slowdown(choice.runtime->slowdown),
      throttle(slowdown * ThrottleOf(device, constants)),
      seconds_per_byte(1 / device.rates.bytes_per_second),
      seconds_per_vector_flop(throttle / device.rates.vector_flops),
      seconds_per_matrix_flop(throttle / device.rates.matrix_flops) {
  const Mix& mix = catalog.mixes().by_quant[quant][engine.format()][0];
  const int type = mix.base_type;
  bits_per_weight = catalog.mixes().types[type].bits_per_weight;
  const bool general_experts =
      bits_per_weight >= (engine.has_server() ? 8 : 16);
  expert_overhead = constants.expert_overhead +
                    (general_experts ? constants.wide_expert_overhead : 0);
  launch_ratio = slowdown;
  // Activations are quantized for each dense matrix, unless only experts are.
  if (native && !mix.needs_experts) {
    launch_ratio *= bits_per_weight >= 8 ? constants.fp8_launch_ratio
                                         : constants.fp4_launch_ratio;
  }
  unpack_flops = native ? nullptr : catalog.runtimes().unpack_flops[type];
}

bool CostAlike(const PreparedCatalog& catalog, int quant, int other) {
  const RuntimeRules& rules = catalog.runtimes();
  const auto terms_under = [&](int engine, int which) {
    const v1::WeightFormat format =
        catalog.contents().runtimes(engine).rules().format();
    const Mix& mix = catalog.mixes().by_quant[which][format][0];
    return std::tuple(rules.quants[engine][which].support, mix.needs_experts,
                      catalog.mixes().types[mix.base_type].bits_per_weight,
                      rules.unpack_flops[mix.base_type]);
  };
  if (rules.default_runtimes[quant] != rules.default_runtimes[other])
    return false;
  for (const std::vector<int>& engines : rules.engines) {
    for (const int engine : engines) {
      const bool loads = rules.quants[engine][quant].loads;
      if (loads != rules.quants[engine][other].loads ||
          (loads && terms_under(engine, quant) != terms_under(engine, other)))
        return false;
    }
  }
  return true;
}

}  // namespace fitmatrix
