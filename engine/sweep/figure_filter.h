// The fields of a filter that ask about a cell's figures.

#ifndef FITMATRIX_ENGINE_SWEEP_FIGURE_FILTER_H_
#define FITMATRIX_ENGINE_SWEEP_FIGURE_FILTER_H_

#include <cstddef>
#include <cstdint>
#include <limits>

#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/simd/device_groups.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// Its floats admit exactly the cells that the request's doubles do. Each method
// judges lane `i` of `cells`, without branches.
struct FigureFilter {
  bool Fits(const FigureVector& cells, size_t i) const {
    return cells.fit[i] <= worst_fit;
  }
  bool Scores(const FigureVector& cells, size_t i) const {
    return cells.score[i] >= min_score;
  }
  bool Decodes(const FigureVector& cells, size_t i) const {
    return cells.decode_tokens_per_second[i] >= min_decode_tokens_per_second;
  }
  bool Starts(const FigureVector& cells, size_t i) const {
    return And(cells.fit[i] <= worst_timed_fit,
               cells.ttft_ms[i] <= max_ttft_ms);
  }
  bool IsUsable(const FigureVector& cells, size_t i) const {
    return Or(cells.fit[i] > v1::FIT_OFFLOAD,
              cells.decode_tokens_per_second[i] >= usable_tokens_per_second);
  }

  bool Keeps(const FigureVector& cells, size_t i) const {
    return And(And(And(Fits(cells, i), Scores(cells, i)),
                   And(Decodes(cells, i), Starts(cells, i))),
               IsUsable(cells, i));
  }

  // The same for any cell with `fit`, which does not run.
  bool KeepsFailure(v1::Fit fit) const {
    return fit <= worst_fit && min_score <= 0 &&
           min_decode_tokens_per_second <= 0 && fit <= worst_timed_fit;
  }

  int32_t worst_fit = v1::FIT_UNSUPPORTED;
  float min_score = 0;
  float min_decode_tokens_per_second = 0;
  float max_ttft_ms = std::numeric_limits<float>::infinity();
  // With that limit, the cell must have a first token.
  int32_t worst_timed_fit = v1::FIT_UNSUPPORTED;
  float usable_tokens_per_second = 0;  // The workload's, with exclude_too_slow.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_FIGURE_FILTER_H_
