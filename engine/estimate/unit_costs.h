// The time that a device takes over a byte or an operation at its peak rates,
// which decode and prefill then divide by their efficiencies.

#ifndef FITMATRIX_ENGINE_ESTIMATE_UNIT_COSTS_H_
#define FITMATRIX_ENGINE_ESTIMATE_UNIT_COSTS_H_

#include "engine/machine/device.h"
#include "engine/request/prepared_catalog.h"
#include "engine/runtime/select.h"
#include "engine/runtime/speed_constants.h"

namespace fitmatrix {

// One device, running one quant through one runtime.
struct UnitCosts {
  // REQUIRES: `choice` has a runtime. `fitted`, which are usually its profile's
  // constants, and the others must outlive this.
  UnitCosts(const PreparedCatalog& catalog, const Device& on,
            const RuntimeChoice& choice, int quant,
            const SpeedConstants& fitted);

  bool is_bfloat() const {
    return unpack_flops == &SpeedConstants::bfloat_unpack_flops;
  }

  const Device& device;
  const v1::EngineRules& engine;
  const SpeedConstants& constants;
  double bits_per_weight;  // Of the type that most of the quant's tensors take.
  // The constant that gives the work to unpack such a weight; null for none.
  SpeedConstantField unpack_flops;
  bool native;  // Whether it multiplies in the quant's own format, with no
                // unpacking.
  double matrix_speedup;   // What that gains over 16 bits; 1 if it does not.
  double expert_overhead;  // Of an operation in routed experts, in 16-bit ones.
  double launch_ratio;     // On a block's fixed time.
  double slowdown;         // As v1::KernelSlowdown.factor.

  // From 1: how much its power limit and `slowdown` slow its arithmetic.
  double throttle;
  double seconds_per_byte;         // At its peak memory bandwidth.
  double seconds_per_vector_flop;  // Throttled.
  double seconds_per_matrix_flop;  // Throttled, in 16 bits.
};

// Whether two quants get the same runtimes and the same UnitCosts on every
// device, as mixes of one base type do.
bool CostAlike(const PreparedCatalog& catalog, int quant, int other);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_UNIT_COSTS_H_
