#include "engine/answer/explanation.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/answer/run.h"
#include "engine/answer/runtime_choice.h"

namespace fitmatrix {
namespace {

using TimeTerms = std::vector<std::pair<const char*, double>>;  // In seconds.

// Writes `terms`, and as `rest_code` what they leave of `total_s`. Where they
// leave nothing but rounding, or are more, they are scaled to it.
void WriteTerms(
    TimeTerms terms, const char* rest_code, double total_s,
    google::protobuf::RepeatedPtrField<v1::Explanation::Term>* out) {
  constexpr double kRoundingShare = 1e-4;
  double sum_s = 0;
  for (const auto& [code, seconds] : terms) sum_s += seconds;
  if (total_s - sum_s > kRoundingShare * total_s) {
    terms.emplace_back(rest_code, total_s - sum_s);
    sum_s = total_s;
  }
  for (const auto& [code, seconds] : terms) {
    if (seconds <= kRoundingShare * kRoundingShare * total_s) continue;
    v1::Explanation::Term& term = *out->Add();
    term.set_code(code);
    term.set_ms(1000 * seconds * total_s / sum_s);
  }
}

// Reading and computing overlap, so they share their time in proportion.
TimeTerms DecodeTerms(const StepTime& step, double steps_per_token) {
  const double overlap = Overlap(step.read_s, step.compute_s) /
                         std::max(step.read_s + step.compute_s, kTiny);
  TimeTerms terms = {{"read_weights", overlap * step.read_s},
                     {"compute", overlap * step.compute_s},
                     {"context", step.context_s},
                     {"overhead", step.fixed_s},
                     {"offload", step.host_s},
                     {"interconnect", step.link_s},
                     {"draft", step.draft_s}};
  for (auto& [code, seconds] : terms) seconds *= steps_per_token;
  return terms;
}

TimeTerms PrefillTerms(const SolvedRun& run) {
  const PromptTime& prompt = run.solution.prompt;
  const PrefillWork& work = run.model.prefill;
  const double per_stage =
      1 / (1.0 + (run.device.prefill.pipeline_efficiency * work.pipeline_gain));
  const double share = work.tensor_share * per_stage;
  TimeTerms terms = {
      {"compute", share * (prompt.matrix_s + prompt.padding_s)},
      {"read_weights", share * prompt.read_s},
      {"activations", share * prompt.activation_s},
      {"attention", share * (prompt.attention_s + prompt.score_s)},
      {"recurrent_state", share * prompt.state_s},
      {"offload", prompt.host_s},
      {"interconnect", prompt.link_s}};
  // The launches are what is left: the device's own, and the host's that its
  // work does not hide.
  double overhead_s = prompt.total_s;
  for (const auto& [code, seconds] : terms) overhead_s -= seconds;
  terms.emplace_back("overhead", overhead_s);
  if (!run.serving.has_value())
    terms.emplace_back("first_step", run.solution.step.total_s);
  return terms;
}

void ExplainUsability(const SolvedRun& run, v1::Kernel kernel,
                      v1::Explanation* out) {
  const RunConfig& config = run.config;
  const v1::CatalogFile& catalog = config.catalog.contents();
  const v1::Workload& workload = catalog.workloads(config.cell.workload);
  const ScoreInputs& in = run.model.score;
  const auto add = [&](const char* code, double factor, const auto&... cause) {
    constexpr double kUnchanged = 0.99999;
    if (factor >= kUnchanged) return;
    (*out->mutable_usability_factors())[code] = factor;
    v1::Finding& finding = *out->add_usability();
    finding.set_code(code);
    finding.set_message(absl::StrCat(cause..., ", which keeps ",
                                     FigureText(100 * factor),
                                     "% of the score."));
  };
  const double context = ContextRetention(config);
  add("context_limit", context, "The model stops at ",
      CountText(config.model().entry->max_context_tokens()),
      " tokens of the workload's ", CountText(workload.context_tokens()));
  add("no_published_file", in.usability / context,
      "No published file of this quant is known");
  const double fallback = kernel == v1::KERNEL_FALLBACK
                              ? catalog.scoring().fallback_retention()
                              : 1;
  add("fallback_kernel", fallback, "The device converts this quant to compute");
  add("desktop_runtime", run.device.kernel_retention / fallback,
      config.runtime.name(), " is not made for serving on this device");
  const double decode = run.solution.decode_tokens_per_second;
  add("slow_decode", decode / in.usable_tokens_per_second, "Decode is ",
      RateText(decode), ", where this quant needs ",
      RateText(in.usable_tokens_per_second));
  add("slow_prefill",
      std::sqrt(workload.usable_ttft_ms() / run.solution.ttft_ms),
      "The first token takes ", DurationText(run.solution.ttft_ms),
      ", past the usable ", DurationText(workload.usable_ttft_ms()));
}

}  // namespace

v1::Explanation Explain(const PreparedCatalog& catalog, const Cell& cell) {
  const RuntimeChoice choice = ChooseRuntime(catalog, cell);
  const RunConfig config(catalog, cell, *choice.runtime);
  SolvedRun run(config, choice);
  run.Load();
  const Solution& solution = run.solution;
  v1::Explanation explanation;
  WriteTerms(DecodeTerms(run.TypicalStep(), run.model.decode.steps_per_token),
             "other_requests", 1.0 / solution.decode_tokens_per_second,
             explanation.mutable_decode());
  WriteTerms(PrefillTerms(run), "other_requests", solution.ttft_ms / 1000.0,
             explanation.mutable_prefill());
  ExplainUsability(run, choice.kernel, &explanation);
  return explanation;
}

}  // namespace fitmatrix
