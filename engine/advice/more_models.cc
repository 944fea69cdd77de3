// The search is best-first. A queue holds (model, quant) pairs under a ceiling
// on their score. A pair that reaches the front is estimated and queued again
// under its real score. When a model's first such pair reaches the front, its
// recommended quant, which scores no more, is queued in place of them all. So
// models come out in exact order, and most pairs are never estimated.

#include "engine/advice/more_models.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/quant_choice.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/best_case.h"
#include "engine/estimate/score.h"

namespace fitmatrix {
namespace {

// A table of ceilings is about 30 KB and a list 200 bytes.
constexpr size_t kRememberedCeilingTables = 64;
constexpr size_t kRememberedModelLists = 8192;

// The models that a note on a larger host names.
constexpr size_t kLargerHostModelCount = 3;

// Leaves what other models inherit.
Cell ForOtherModels(const Cell& cell) {
  Cell other = WithAutomaticPlacement(cell);
  other.options.clear_parallel();
  other.model = nullptr;
  other.quant = 0;
  other.file_gib = 0;
  return other;
}

}  // namespace

ModelFinder::ModelFinder(const Estimator* estimator)
    : estimator_(estimator),
      ceilings_(kRememberedCeilingTables),
      lists_(kRememberedModelLists) {
  const auto& models = estimator->catalog().contents().models();
  absl::flat_hash_map<absl::string_view, int> families(models.size());
  absl::flat_hash_map<absl::string_view, int> publishers;
  for (int i = 0; i < models.size(); ++i) {
    const v1::Model& model = models[i];
    family_.push_back(families.try_emplace(model.family(), i).first->second);
    publisher_.push_back(
        model.publisher().empty()
            ? i
            : publishers.try_emplace(model.publisher(), i).first->second);
  }
}

void ModelFinder::Find(
    const Cell& cell, google::protobuf::RepeatedPtrField<v1::Evaluation>* out) {
  Cell other = ForOtherModels(cell);
  for (const Entry& entry : ListFor(other, *cell.model->entry)) {
    other.model = &estimator_->catalog().model(entry.model);
    other.quant = entry.quant;
    estimator_->Evaluate(other, out->Add());
  }
}

void ModelFinder::NoteLargerHost(const Cell& cell, Findings* notes) {
  if (StatesHostMemory(cell) || !cell.device().has_dedicated_memory()) return;
  const PreparedCatalog& catalog = estimator_->catalog();
  const v1::Market& market = catalog.contents().market();
  Cell larger = ForOtherModels(cell);
  larger.options.set_host_memory_gib(cell.assumed_host_memory_gib());
  std::vector<std::string> models;
  for (const Entry& entry : ListFor(larger, *cell.model->entry)) {
    if (entry.offloaded_gib <= market.typical_spare_host_gib()) continue;
    models.push_back(
        absl::StrCat(catalog.model(entry.model).entry->name(), " at ",
                     catalog.contents().quants(entry.quant).id(), " (",
                     LargerHostText(catalog, entry.offloaded_gib), ")"));
    if (models.size() == kLargerHostModelCount) break;
  }
  AddFinding(
      "typical_host",
      absl::StrCat(
          "No host is stated, so the list keeps to what a computer with ",
          market.typical_host_memory_gib(), " GiB of memory holds. ",
          models.empty() ? "State yours to see whether it allows more."
                         : absl::StrCat("More would allow ",
                                        absl::StrJoin(models, ", "), ".")),
      notes);
}

std::vector<ModelFinder::Entry> ModelFinder::ListFor(const Cell& cell,
                                                     const v1::Model& own) {
  std::vector<Entry> list = lists_.Get(cell, [&] { return Search(cell); });
  std::erase_if(list, [&](const Entry& entry) {
    return estimator_->catalog().model(entry.model).entry->family() ==
           own.family();
  });
  if (list.size() > kMoreModelsCount) list.pop_back();
  return list;
}

ModelFinder::Ceilings ModelFinder::ComputeCeilings(Cell cell) const {
  const v1::CatalogFile& catalog = estimator_->catalog().contents();
  const int quant_count = catalog.quants_size();
  Ceilings ceilings;
  ceilings.by_model_and_quant.reserve(family_.size() * quant_count);
  for (int model = 0; model < catalog.models_size(); ++model) {
    cell.model = &estimator_->catalog().model(model);
    float highest = 0;
    for (cell.quant = 0; cell.quant < quant_count; ++cell.quant) {
      const float ceiling = ScoreCeiling(estimator_->catalog(), cell);
      ceilings.by_model_and_quant.push_back(ceiling);
      highest = std::max(highest, ceiling);
    }
    ceilings.models.push_back({.score = highest, .model = model});
  }
  std::sort(ceilings.models.begin(), ceilings.models.end(),
            [](const Entry& a, const Entry& b) { return a.score > b.score; });
  return ceilings;
}

bool ModelFinder::Refine(Cell& cell, Entry& entry) const {
  cell.model = &estimator_->catalog().model(entry.model);
  cell.quant = entry.quant;
  if (entry.stage == Stage::kCeiling) {
    const Figures figures = estimator_->Estimate(cell);
    entry.score = figures.score;
    entry.stage = Stage::kEstimated;
    return Runs(figures.fit);
  }
  const std::optional<QuantPick> pick = BestRunningQuant(*estimator_, cell);
  if (!pick) return false;
  const Figures& figures = pick->figures;
  entry = {
      .score = figures.score,
      .stage = Stage::kRecommended,
      .model = entry.model,
      .quant = pick->quant,
      .offloaded_gib = figures.fit == v1::FIT_OFFLOAD ? figures.host_gib : 0};
  const v1::CatalogFile& catalog = estimator_->catalog().contents();
  return IsUsable(VerdictOf(catalog, cell, figures)) &&
         !NeedsUnstatedHost(catalog, cell, figures);
}

// Finds one model more than the list holds, since the caller drops a family.
std::vector<ModelFinder::Entry> ModelFinder::Search(Cell cell) {
  Cell anywhere = cell;
  anywhere.machine = nullptr;
  anywhere.options.clear_host_memory_gib();
  const Ceilings& ceilings =
      ceilings_.Get(anywhere, [&] { return ComputeCeilings(cell); });
  const v1::CatalogFile& catalog = estimator_->catalog().contents();
  const int quant_count = catalog.quants_size();
  // On a tie a bound goes first, as it may hide an earlier entry's equal.
  const auto comes_later = [](const Entry& a, const Entry& b) {
    return std::tie(a.score, b.stage, b.model, b.quant) <
           std::tie(b.score, a.stage, a.model, a.quant);
  };
  std::priority_queue<Entry, std::vector<Entry>, decltype(comes_later)> queue;
  std::vector<Entry> list;
  std::vector<bool> settled(family_.size());
  std::vector<bool> family_listed(family_.size());
  std::vector<int> publisher_count(family_.size());
  const auto closed = [&](int model) {
    return family_listed[family_[model]] ||
           publisher_count[publisher_[model]] == kMostModelsOfOnePublisher;
  };
  // A pair that could not be listed need not bound its model's score either.
  LeastCosts costs =
      DescribeLeastCosts(cell, *cell.machine, cell.options.device_count());
  if (!StatesHostMemory(cell)) {
    costs.host_gib =
        std::min(costs.host_gib,
                 static_cast<float>(catalog.market().typical_spare_host_gib()));
  }
  const double usable_rate =
      catalog.workloads(cell.workload).usable_tokens_per_second();
  const auto enqueue = [&](int model) {
    cell.model = &estimator_->catalog().model(model);
    for (cell.quant = 0; cell.quant < quant_count; ++cell.quant) {
      if (estimator_->PlainlyFails(cell)) continue;
      const BestCase best =
          BestCaseOf(DescribeLeastWork(estimator_->catalog(), cell), costs, 1);
      if (best.fit == v1::FIT_TOO_LARGE ||
          best.decode_tokens_per_second < usable_rate)
        continue;
      queue.push(
          {.score =
               ceilings.by_model_and_quant[model * quant_count + cell.quant],
           .model = model,
           .quant = cell.quant});
    }
  };

  auto next = ceilings.models.begin();
  while (list.size() <= kMoreModelsCount) {
    for (; next != ceilings.models.end() &&
           (queue.empty() || next->score >= queue.top().score);
         ++next) {
      if (!closed(next->model)) enqueue(next->model);
    }
    if (queue.empty()) break;
    Entry entry = queue.top();
    queue.pop();
    if (closed(entry.model)) continue;
    if (entry.stage == Stage::kRecommended) {
      list.push_back(entry);
      family_listed[family_[entry.model]] = true;
      ++publisher_count[publisher_[entry.model]];
    } else if (!settled[entry.model]) {
      settled[entry.model] = entry.stage == Stage::kEstimated;
      if (Refine(cell, entry)) queue.push(entry);
    }
  }
  return list;
}

}  // namespace fitmatrix
