#include "engine/advice/improvements/speedups.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/answer/runtime_choice.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/drafter.h"

namespace fitmatrix {
namespace {

// The sizes that people use. Little was measured past them.
constexpr std::array<int32_t, 3> kLargerMicroBatchTokens = {1024, 2048, 4096};

// A larger draft model costs more than it saves.
constexpr double kLargestDraftShare = 0.125;

bool CommandCanName(const v1::Runtime& engine, absl::string_view name) {
  return absl::c_any_of(engine.launch().flags(), [&](const auto& flag) {
    return absl::StrContains(flag.value(), absl::StrCat("{", name, "}"));
  });
}

// Only a model that was trained alike guesses the same tokens, so it must have
// the publisher, architecture and vocabulary. Of those, the nearest in date
// wins, and then the smallest.
const PreparedModel* FindDraftModel(const EvaluatedCell& current) {
  const v1::Model& model = current.model();
  if (model.publisher().empty() || model.model_type().empty()) return nullptr;
  const auto distance = [&](const v1::Model& draft) {
    const auto year = [](const v1::Model& of) {
      return absl::string_view(of.release_date()).substr(0, 4);
    };
    return std::tuple(draft.release_date() != model.release_date(),
                      year(draft) != year(model), draft.parameter_count());
  };
  const PreparedModel* best = nullptr;
  for (int i = 0; i < current.catalog().models_size(); ++i) {
    const PreparedModel& prepared = current.estimator.catalog().model(i);
    const v1::Model& draft = *prepared.entry;
    if (draft.layout().vocab_size() != model.layout().vocab_size() ||
        draft.publisher() != model.publisher() ||
        draft.model_type() != model.model_type() ||
        static_cast<double>(draft.parameter_count()) >
            kLargestDraftShare * static_cast<double>(model.parameter_count()) ||
        HasCapability(draft, v1::CAPABILITY_CHAT) !=
            HasCapability(model, v1::CAPABILITY_CHAT)) {
      continue;
    }
    if (best == nullptr || distance(draft) < distance(*best->entry))
      best = &prepared;
  }
  return best;
}

Cell WithSpeculation(const Proposer& proposer, const PreparedModel* draft) {
  Cell cell = proposer.placed;
  cell.draft_model = draft;
  v1::Speculation& speculation = *cell.options.mutable_speculation();
  speculation.set_method(draft == nullptr ? "mtp" : "draft");
  if (draft != nullptr) speculation.set_draft_model(draft->entry->id());
  speculation.set_draft_tokens(
      proposer.current.catalog().typical().draft_tokens());
  return cell;
}

// REQUIRES: `cell` has a draft model, and runs.
bool HasPublishedDraft(const PreparedCatalog& catalog, const Cell& cell) {
  const RunConfig config(catalog, cell, *ChooseRuntime(catalog, cell).runtime);
  return cell.draft_model->quants[DraftQuant(config)]
      .files[config.engine.format()]
      .published;
}

}  // namespace

bool WantsFasterDecode(const EvaluatedCell& current) {
  return current.runs() && current.verdict() != v1::VERDICT_SATURATED &&
         current.speed().decode_tokens_per_second() <
             current.market().felt_speed_multiple() *
                 current.workload().target_tokens_per_second();
}

void TryMicroBatch(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  const Figures& before = proposer.before;
  // No gain was measured on a processor.
  if (!IsUsable(current.verdict()) ||
      current.cell.device().memory_kind == v1::MEMORY_KIND_SYSTEM ||
      before.ttft_ms <= current.workload().target_ttft_ms())
    return;
  std::optional<Cell> best;
  Figures to_beat = before;
  for (const int32_t tokens : kLargerMicroBatchTokens) {
    if (tokens <= current.options().micro_batch_tokens()) continue;
    Cell cell = proposer.placed;
    cell.options.set_micro_batch_tokens(tokens);
    const Figures after = proposer.Estimate(cell);
    if (!FitsBetter(before.fit, after.fit) &&
        !proposer.OutgrowsHost(cell, after) &&
        IsUsable(proposer.VerdictAt(cell, after)) &&
        after.decode_tokens_per_second >=
            kTolerableSlowdown * before.decode_tokens_per_second &&
        after.ttft_ms * current.market().upgrade_gain() <= to_beat.ttft_ms &&
        RequestMs(current, after) < RequestMs(current, to_beat)) {
      best = cell;
      to_beat = after;
    }
  }
  if (!best) return;
  proposer.Add(
      "larger_micro_batch", *best,
      absl::StrCat("Raise the micro-batch to ",
                   CountText(best->options.micro_batch_tokens()), " tokens"));
}

void TrySpeculation(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  if (!WantsFasterDecode(current) || current.options().has_speculation() ||
      current.options().has_traffic())
    return;
  const auto add_if_faster = [&](const Cell& cell, const std::string& action) {
    const Figures after = proposer.Estimate(cell);
    const Figures& before = proposer.before;
    if (FitsBetter(before.fit, after.fit) &&
        !(OnDevice(after.fit) && OnDevice(before.fit)))
      return false;
    if (after.decode_tokens_per_second <
            current.market().upgrade_gain() * before.decode_tokens_per_second ||
        proposer.OutgrowsHost(cell, after) ||
        (cell.draft_model != nullptr &&
         !HasPublishedDraft(proposer.catalog(), cell)))
      return false;
    v1::Improvement& added = proposer.Add("speculation", cell, action);
    absl::StrAppend(added.mutable_message(),
                    " That assumes a typical share of accepted tokens.");
    return true;
  };
  const v1::Runtime& engine = *current.FindEngine();
  if (const Cell cell = WithSpeculation(proposer, nullptr);
      !AssumesMtp(cell) && CommandCanName(engine, "speculation_method") &&
      add_if_faster(cell,
                    "Speculate with the model's own MTP layer, from a file "
                    "that kept it"))
    return;
  const PreparedModel* draft = FindDraftModel(current);
  if (draft == nullptr || !CommandCanName(engine, "draft_file")) return;
  add_if_faster(WithSpeculation(proposer, draft),
                absl::StrCat("Speculate with ", draft->entry->name(),
                             " as a draft model"));
}

}  // namespace fitmatrix
