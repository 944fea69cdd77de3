// The gist of a cell's answer.

#ifndef FITMATRIX_ENGINE_ESTIMATE_FIGURES_H_
#define FITMATRIX_ENGINE_ESTIMATE_FIGURES_H_

#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// What a search ranks cells by: the same bits as in the cell's v1::Evaluation,
// without the cost of building one. The numbers are 0 where it does not run.
struct Figures {
  v1::Fit fit = v1::FIT_UNSUPPORTED;
  float score = 0;                     // From 0 to 100.
  float decode_tokens_per_second = 0;  // For each user.
  float ttft_ms = 0;                   // The time to the first token.
  float user_count = 0;                // Those that decode at once, on average.
  // What it keeps in a host beside its devices: the embeddings and any offload.
  float host_gib = 0;
  // As v1::Memory's. It is set for FIT_TOO_LARGE too.
  float required_gib = 0;
};

constexpr bool Runs(v1::Fit fit) {
  return fit == v1::FIT_RUNS_WELL || fit == v1::FIT_TIGHT ||
         fit == v1::FIT_OFFLOAD;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_FIGURES_H_
