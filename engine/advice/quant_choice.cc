#include "engine/advice/quant_choice.h"

#include <array>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "engine/advice/cell_changes.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/run.h"
#include "engine/answer/runtime_choice.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/score.h"

namespace fitmatrix {
namespace {

// What a recommended quant must meet.
struct QuantConditions {
  bool published;
  bool typical_host;
};

// From the most wanted to the least.
constexpr std::array<QuantConditions, 4> kQuantConditions = {
    {{true, true}, {true, false}, {false, true}, {false, false}}};

// Estimates each quant at most once.
class QuantSearch {
 public:
  struct Result {
    std::optional<QuantPick> best;
    bool any_usable = false;
  };

  QuantSearch(const Estimator& estimator, const Cell& cell)
      : estimator_(estimator),
        asked_(cell),
        trial_(cell),
        trials_(estimator.catalog().contents().quants_size()) {}

  // Sound quants go first, as the best of them rules out most of the others.
  Result BestUnder(QuantConditions conditions, Quants among) {
    Result result;
    Consider(conditions, /*hurting=*/false, result);
    if (among == Quants::kAll) Consider(conditions, /*hurting=*/true, result);
    return result;
  }

  // Speed past the workload's target is not worth plainly worse answers.
  QuantPick PreferSound(const QuantPick& best, QuantConditions conditions) {
    const v1::CatalogFile& catalog = estimator_.catalog().contents();
    trial_.quant = best.quant;
    if (!HurtsQuality(catalog, trial_)) return best;
    const Result sound = BestUnder(conditions, Quants::kSound);
    return sound.any_usable && sound.best->figures.decode_tokens_per_second >=
                                   catalog.workloads(trial_.workload)
                                       .target_tokens_per_second()
               ? *sound.best
               : best;
  }

 private:
  struct Trial {
    Figures figures;
    bool has_file = false;
  };

  // Adds to `result` the quants that hurt quality, or those that do not.
  void Consider(QuantConditions conditions, bool hurting, Result& result) {
    const v1::CatalogFile& catalog = estimator_.catalog().contents();
    for (int quant = 0; quant < catalog.quants_size(); ++quant) {
      trial_.quant = quant;
      trial_.file_gib = quant == asked_.quant ? asked_.file_gib : 0;
      if ((conditions.published && !HasFile(nullptr)) ||
          HurtsQuality(catalog, trial_) != hurting ||
          estimator_.PlainlyFails(trial_) ||
          (result.any_usable && ScoreCeiling(estimator_.catalog(), trial_) <
                                    result.best->figures.score)) {
        continue;
      }
      const auto& [figures, has_file] = Try();
      if (!Runs(figures.fit) || (conditions.published && !has_file) ||
          (conditions.typical_host &&
           NeedsUnstatedHost(catalog, trial_, figures))) {
        continue;
      }
      result.any_usable |= IsUsable(VerdictOf(catalog, trial_, figures));
      if (!result.best ||
          std::pair(figures.score, -quant) >
              std::pair(result.best->figures.score, -result.best->quant))
        result.best = {quant, figures};
    }
  }

  bool HasFile(const RuntimeStack* stack) const {
    return trial_.file_gib > 0 ||
           HasPublishedFile(estimator_.catalog(), trial_, stack);
  }

  const Trial& Try() {
    std::optional<Trial>& trial = trials_[trial_.quant];
    if (!trial) {
      const RuntimeChoice choice = ChooseRuntime(estimator_.catalog(), trial_);
      trial = {EstimateUnder(estimator_.catalog(), trial_, choice),
               choice.runtime != nullptr && HasFile(&choice.runtime->stack)};
    }
    return *trial;
  }

  const Estimator& estimator_;
  const Cell& asked_;
  Cell trial_;
  std::vector<std::optional<Trial>> trials_;  // By quant.
};

// Where nothing runs, the answer should be "too large" if that is the trouble,
// not that the runtime which was asked for cannot load the usual quant.
int NearestSupportedQuant(const Estimator& estimator, const Cell& cell,
                          int usual) {
  const auto& quants = estimator.catalog().contents().quants();
  const auto supported = [&](int quant) {
    return estimator.Estimate(WithQuant(cell, quant)).fit !=
           v1::FIT_UNSUPPORTED;
  };
  const auto distance = [&](int quant) {
    return std::pair(
        std::abs(quants[quant].nominal_bits() - quants[usual].nominal_bits()),
        quants[quant].minor());
  };
  if (supported(usual)) return usual;
  std::optional<int> nearest;
  for (int quant = 0; quant < quants.size(); ++quant) {
    if ((!nearest || distance(quant) < distance(*nearest)) &&
        supported(quant)) {
      nearest = quant;
    }
  }
  return nearest.value_or(usual);
}

}  // namespace

bool IsOffered(const Cell& cell) {
  return std::isfinite(cell.model->quants[cell.quant].least_loaded_gib);
}

std::optional<QuantPick> BestRunningQuant(const Estimator& estimator,
                                          const Cell& cell, Quants among) {
  QuantSearch search(estimator, cell);
  std::optional<QuantPick> too_slow;
  for (const QuantConditions conditions : kQuantConditions) {
    const QuantSearch::Result result = search.BestUnder(conditions, among);
    if (result.any_usable) return search.PreferSound(*result.best, conditions);
    if (!too_slow) too_slow = result.best;
  }
  return too_slow;
}

int BestQuant(const Estimator& estimator, const Cell& cell) {
  if (const std::optional<QuantPick> best = BestRunningQuant(estimator, cell))
    return best->quant;
  return NearestSupportedQuant(estimator, cell, UsualQuant(estimator, cell));
}

int QuantToRecommend(const Estimator& estimator, const Cell& cell) {
  const int of_file = IndexOfId(estimator.catalog().contents().quants(),
                                cell.model->entry->weights_file().quant());
  return of_file == kNoIndex ? BestQuant(estimator, cell) : of_file;
}

int UsualQuant(const Estimator& estimator, const Cell& cell) {
  const auto& quants = estimator.catalog().contents().quants();
  int standard = 0;
  for (int quant = 0; quant < quants.size(); ++quant) {
    if (quants[quant].standard()) standard = quant;
  }
  const int native = IndexOfId(quants, cell.model->entry->native_quant());
  return native == kNoIndex || IsOffered(WithQuant(cell, standard)) ? standard
                                                                    : native;
}

Cell WithQuantToBuyFor(const Estimator& estimator, const Cell& cell) {
  return HurtsQuality(estimator.catalog().contents(), cell)
             ? WithQuant(cell, UsualQuant(estimator, cell))
             : cell;
}

}  // namespace fitmatrix
