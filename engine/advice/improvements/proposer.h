// What the kinds of improvement share. Each step proposes cells that differ
// from the current one, the estimator judges them, and the step's best is
// listed if it really is better.

#ifndef FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_PROPOSER_H_
#define FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_PROPOSER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {

// Smaller gains are lost in the estimate's error.
inline constexpr float kNoticeableScoreGain = 1;

// What a better fit or a faster prefill may cost in decode speed.
inline constexpr float kTolerableSlowdown = 0.85F;

class Proposer {
 public:
  // Both must outlive it.
  Proposer(const EvaluatedCell& evaluated, Improvements* out);

  Figures Estimate(const Cell& cell) const {
    return current.estimator.Estimate(cell);
  }
  v1::Evaluation Evaluate(const Cell& cell) const;
  v1::Verdict VerdictAt(const Cell& cell, const Figures& figures) const;

  // Whether `cell`, whose figures are `after`, is better than the current one.
  bool Improves(const Cell& cell, const Figures& after) const;

  // Of the cells that are improvements, returns the first with the best fit.
  std::optional<Cell> Choose(absl::Span<const Cell> cells) const;

  // `action` says what to do, as in "Use Q4_K_M". The result is put after it.
  v1::Improvement& Add(const char* code, const Cell& cell,
                       absl::string_view action);
  bool AddIfBetter(const char* code, const Cell& cell,
                   absl::string_view action);

  // Whether `cell` needs an unstated host, where the current one does not.
  bool OutgrowsHost(const Cell& cell, const Figures& after) const;

  // " and use Q4_K_M", for the quant and cache type of `cell` where they
  // differ.
  std::string AndUseText(const Cell& cell) const;

  // `cell` with each smaller KV cache, the mildest first.
  std::vector<Cell> WithSmallerCaches(const Cell& cell) const;

  const Improvements& listed() const { return *out_; }
  const PreparedCatalog& catalog() const { return current.estimator.catalog(); }

  const EvaluatedCell& current;
  const Figures before;
  // For changes that free memory, which a fixed placement would leave unused.
  const Cell placed;
  CustomEntries machines;  // Those that are proposed.

 private:
  Improvements* out_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_PROPOSER_H_
