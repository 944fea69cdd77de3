// How much more a machine has room for.

#ifndef FITMATRIX_ENGINE_ESTIMATE_CAPACITY_H_
#define FITMATRIX_ENGINE_ESTIMATE_CAPACITY_H_

#include <cstdint>

#include "engine/estimate/layer_split.h"
#include "engine/estimate/memory.h"
#include "engine/estimate/run_config.h"

namespace fitmatrix {

// Assumed of a model whose limit is not known: what most recent ones support.
inline constexpr int32_t kUsualContextLimitTokens = 128 * 1024;

// Returns the largest context at which `config` fits `device` with its
// headroom, in steps of 256 tokens up to the model's limit, or 0. Nothing is
// offloaded, unless the cell places it by hand.
int32_t SafeContextTokens(const RunConfig& config, const DeviceMemory& device,
                          Stages<1> stages);

// Returns the most users for whom it fits likewise, or 0.
int32_t MostUsersThatFit(const RunConfig& config, const DeviceMemory& device,
                         Stages<1> stages);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_CAPACITY_H_
