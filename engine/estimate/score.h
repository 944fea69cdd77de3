// The score of a cell that runs.
// The inline functions are part of the formula, and keep to its rules: see
// formula.h.

#ifndef FITMATRIX_ENGINE_ESTIMATE_SCORE_H_
#define FITMATRIX_ENGINE_ESTIMATE_SCORE_H_

#include <cmath>
#include <cstdint>

#include "engine/estimate/memory.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/request/score_weights.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// What the score needs to know that no device changes. Parts run from 0 to 1.
struct ScoreInputs {
  ScoreWeights weights;
  float quality;  // The model's, for the workload, less what quantizing loses.
  float stack;    // How well the engine suits the mode.
  // The share of the score that a short context limit or an unpublished file
  // leaves.
  float usability;
  float tight_fit;          // The fit part of a tight fit.
  float offload_fit;        // The fit part of an offloaded model.
  float comfortable_share;  // Of memory, past which the memory part falls.
  float usable_tokens_per_second;  // Below this, the whole score falls.
  float target_tokens_per_second;  // The decode that feels good.
  float usable_ttft_s;             // Past this, the whole score falls.
  float target_ttft_s;  // The wait for a first token that feels good.
};

ScoreInputs DescribeScoreInputs(const RunConfig& config);

// The share of the score that a model keeps whose context stops short of the
// workload's. It is the model's shortfall, whatever context is asked for.
float ContextRetention(const RunConfig& config);

// Returns inputs that give `cell` no less of a score than those of any runtime.
// The cell's machine is not read.
ScoreInputs DescribeBestScoreInputs(const PreparedCatalog& catalog,
                                    const Cell& cell);

// Returns a score that `cell` exceeds on no device and no runtime. The cell's
// machine is not read. It costs a few nanoseconds.
float ScoreCeiling(const PreparedCatalog& catalog, const Cell& cell);

// The parts that depend on the device, from 0 to 1, as in v1::ScoreParts.
struct Score {
  float fit;
  float speed;
  float memory;
  float usability;
  float total;  // From 0 to 100.
};

// How good a wait feels, given as a multiple of its target: 0.8 on target, 0.5
// at twice as long, and nearly 1 from a third of it.
inline float Satisfaction(float wait) { return 4 / (4 + (wait * wait)); }

// `fit` is a v1::Fit. `kernel_retention` is the share of the score that the
// device's kernel leaves.
inline Score ScoreCell(const ScoreInputs& in, float kernel_retention,
                       const Footprint& footprint, int32_t fit,
                       float decode_tokens_per_second, float step_s,
                       float ttft_s) {
  const ScoreWeights& weight = in.weights;
  Score score;
  const float whole = fit == v1::FIT_RUNS_WELL ? 1 : in.tight_fit;
  score.fit = fit == v1::FIT_OFFLOAD ? in.offload_fit : whole;
  score.speed =
      ((1 - weight.ttft_share) *
       Satisfaction(step_s * in.target_tokens_per_second)) +
      (weight.ttft_share * Satisfaction(ttft_s * (1 / in.target_ttft_s)));
  // From 1 at the comfortable share, through a half when memory is just full.
  const float share =
      footprint.required_gib / Max(footprint.available_gib, kTiny);
  const float slope = 0.5F / Max(1 - in.comfortable_share, kTiny);
  score.memory = Min(1, Max(0, 1 - (slope * (share - in.comfortable_share))));
  score.usability =
      in.usability * kernel_retention *
      Min(1, decode_tokens_per_second * (1 / in.usable_tokens_per_second)) *
      std::sqrt(Min(1, in.usable_ttft_s / ttft_s));
  score.total =
      Min(100, 100 * score.usability *
                   ((weight.quality * in.quality) + (weight.stack * in.stack) +
                    (weight.fit * score.fit) + (weight.speed * score.speed) +
                    (weight.memory * score.memory)));
  return score;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_SCORE_H_
