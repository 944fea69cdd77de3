#include "engine/advice/report/tables.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "catalog/base/units.h"
#include "catalog/index_of_id.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/quant_choice.h"
#include "engine/estimate/capacity.h"
#include "engine/request/token_counts.h"

namespace fitmatrix {
namespace {

// The curve doubles from here to the model's limit.
constexpr int32_t kCurveStartTokens = 2048;
// The request at the end of each context: llama-bench's, so that a point can be
// compared with its depth tests.
constexpr int32_t kCurvePromptTokens = 512;
constexpr int32_t kCurveOutputTokens = 128;

// Returns the published quant with the best score of those that run well.
int BestThatRunsWell(const EvaluatedCell& current) {
  int best = kNoIndex;
  float best_score = 0;
  for (int i = 0; i < current.catalog().quants_size(); ++i) {
    if (!current.cell.model->quants[i].published) continue;
    const Figures figures =
        current.estimator.Estimate(WithQuant(current.cell, i));
    if (figures.fit == v1::FIT_RUNS_WELL && figures.score > best_score) {
      best = i;
      best_score = figures.score;
    }
  }
  return best;
}

std::vector<int32_t> CurveContexts(const EvaluatedCell& current) {
  const int32_t own = current.options().context_tokens();
  const int32_t limit = current.model().max_context_tokens();
  const int32_t end =
      limit > 0 ? limit : std::max(own, kUsualContextLimitTokens);
  std::vector<int32_t> contexts = {end};
  if (own > 0 && own < end) contexts.push_back(own);
  for (int64_t tokens = kCurveStartTokens; tokens < end; tokens *= 2) {
    if (tokens != own) contexts.push_back(static_cast<int32_t>(tokens));
  }
  std::sort(contexts.begin(), contexts.end());
  return contexts;
}

}  // namespace

void WriteWorkloadTable(const EvaluatedCell& current,
                        v1::EvaluateResponse* report) {
  for (int i = 0; i < current.catalog().workloads_size(); ++i) {
    current.estimator.Evaluate(WithWorkload(current.cell, i),
                               report->add_workloads());
  }
}

void WriteQuantTable(const EvaluatedCell& current,
                     v1::EvaluateResponse* report) {
  constexpr double kBitsPerGib = 8 * kBytesPerGib;
  const int recommended = QuantToRecommend(current.estimator, current.cell);
  report->set_recommended_quant(current.catalog().quants(recommended).id());
  const int comfortable = BestThatRunsWell(current);
  for (int i = 0; i < current.catalog().quants_size(); ++i) {
    const bool needed =
        i == current.cell.quant || i == recommended || i == comfortable;
    if (!needed && current.catalog().quants(i).minor()) continue;
    v1::Evaluation* row = report->add_quants();
    current.estimator.Evaluate(WithQuant(current.cell, i), row);
    if (!needed && row->fit() == v1::FIT_UNSUPPORTED) {
      report->mutable_quants()->RemoveLast();
      continue;
    }
    v1::QuantDetail* detail = report->add_quant_details();
    detail->set_quant(row->quant());
    detail->set_tier(current.catalog().quants(i).tier());
    detail->set_bits_per_weight(
        row->memory().file_gib() * kBitsPerGib /
        static_cast<double>(current.model().parameter_count()));
  }
}

void WriteContextCurve(const EvaluatedCell& current,
                       v1::EvaluateResponse* report) {
  v1::Evaluation filled;
  for (const int32_t context : CurveContexts(current)) {
    const int32_t text = std::min(kCurvePromptTokens, context / 2);
    const int32_t prompt = text + ImageTokens(current.cell.options);
    const int32_t output = std::min(kCurveOutputTokens, context / 2);
    if (text == 0 || prompt + output > context) continue;
    Cell cell = current.cell;
    cell.options.set_context_tokens(context);
    cell.options.set_cached_tokens(context - prompt - output);
    cell.options.set_prompt_tokens(prompt);
    cell.options.set_output_tokens(output);
    current.estimator.Evaluate(cell, &filled);
    if (filled.fit() == v1::FIT_UNSUPPORTED) continue;
    v1::ContextPoint* point = report->add_context_curve();
    point->set_context_tokens(context);
    point->set_fit(filled.fit());
    point->set_verdict(filled.verdict());
    point->set_required_gib(filled.memory().required_gib());
    if (filled.has_speed()) *point->mutable_speed() = filled.speed();
  }
}

void WriteTimelines(const EvaluatedCell& current,
                    v1::EvaluateResponse* report) {
  if (!current.runs()) return;
  const v1::Options& options = current.options();
  const v1::Speed& speed = current.speed();
  const auto fill = [&](double load_ms, double prefill_ms,
                        v1::Timeline* timeline) {
    const double decode_ms =
        1000.0 * options.output_tokens() / speed.decode_tokens_per_second();
    timeline->set_load_ms(load_ms);
    timeline->set_prefill_ms(prefill_ms);
    timeline->set_decode_ms(decode_ms);
    timeline->set_total_ms(load_ms + prefill_ms + decode_ms);
  };
  fill(0, speed.ttft_ms(), report->mutable_warm_timeline());

  // Nothing is cached yet, so the first request's prompt holds those tokens
  // too.
  double cold_prefill_ms = speed.ttft_ms();
  if (options.cached_tokens() > 0) {
    Cell cold = current.cell;
    cold.options.set_context_tokens(options.context_tokens());
    cold.options.set_cached_tokens(0);
    cold.options.set_prompt_tokens(options.cached_tokens() +
                                   options.prompt_tokens());
    cold.options.set_output_tokens(options.output_tokens());
    cold_prefill_ms = current.estimator.Estimate(cold).ttft_ms;
  }
  fill(speed.cold_start_ms(), cold_prefill_ms, report->mutable_cold_timeline());
}

}  // namespace fitmatrix
