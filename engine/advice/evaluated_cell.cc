#include "engine/advice/evaluated_cell.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {

std::string EvaluatedCell::SetupName() const {
  return MachineText(machine(), cell.options.device_count());
}

std::string EvaluatedCell::DecodeText() const {
  const std::string rate = RateText(speed().decode_tokens_per_second());
  if (evaluation.has_serving()) return rate + " for each request";
  return options().concurrency() == 1
             ? rate
             : absl::StrCat(rate, " for each of ",
                            PluralText(options().concurrency(), "user"));
}

std::string EvaluatedCell::FirstTokenSentence() const {
  if (evaluation.serving().saturated()) return "Its queue grows without end.";
  const bool at_once = options().concurrency() > 1 && !evaluation.has_serving();
  return absl::StrCat(
      "A prompt of ", PluralText(options().prompt_tokens(), "token"),
      options().cached_tokens() > 0
          ? absl::StrCat(", after ", CountText(options().cached_tokens()),
                         " that are cached,")
          : "",
      " gets its first token in ", DurationText(speed().ttft_ms()),
      at_once                    ? absl::StrCat(" on average, if all ",
                                                PluralText(options().concurrency(), "user"),
                                                " send one at once.")
      : evaluation.has_serving() ? " on average, queueing included."
                                 : ".");
}

absl::string_view EvaluatedCell::RuntimeName() const {
  const int index = IndexOfId(catalog().runtimes(), options().runtime());
  return index == kNoIndex ? options().runtime()
                           : catalog().runtimes(index).name();
}

const v1::Runtime* EvaluatedCell::FindEngine() const {
  const int runtime = IndexOfId(catalog().runtimes(), options().runtime());
  if (runtime == kNoIndex) return nullptr;
  const RuntimeRules& rules = estimator.catalog().runtimes();
  for (const int engine : rules.engines[runtime]) {
    if (rules.quants[engine][cell.quant].loads)
      return &catalog().runtimes(engine);
  }
  return nullptr;
}

bool EvaluatedCell::HasDefaultMicroBatch() const {
  return options().micro_batch_tokens() ==
         FindEngine()->rules().micro_batch_tokens();
}

bool EvaluatedCell::HasDedicatedMemory() const {
  return cell.device().has_dedicated_memory();
}

bool HasCapability(const v1::Model& model, v1::Capability capability) {
  return absl::c_linear_search(model.capabilities(), capability);
}

Figures FiguresOf(const v1::Evaluation& evaluation) {
  const v1::Speed& speed = evaluation.speed();
  return {
      .fit = evaluation.fit(),
      .score = static_cast<float>(evaluation.score()),
      .decode_tokens_per_second =
          static_cast<float>(speed.decode_tokens_per_second()),
      .ttft_ms = static_cast<float>(speed.ttft_ms()),
      .host_gib = static_cast<float>(evaluation.memory().host_needed_gib())};
}

bool IsWorthPayingFor(const EvaluatedCell& current, const Figures& figures) {
  return Runs(figures.fit) && !IsTooSlow(current.workload(), figures) &&
         figures.ttft_ms <= current.workload().usable_ttft_ms();
}

double RequestMs(const EvaluatedCell& current, const Figures& figures) {
  return figures.ttft_ms + (1000.0 * current.options().output_tokens() /
                            figures.decode_tokens_per_second);
}

}  // namespace fitmatrix
