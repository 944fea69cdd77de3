#include "engine/advice/report/verdict.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "catalog/base/format.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// Up to this share of memory there is room to double a typical cache, or for a
// second, smaller model.
constexpr double kRoomyMemoryShare = 0.6;
// Past this one a desktop or a browser can push a model out.
constexpr double kAdequateMemoryShare = 0.9;
// As v1::BandwidthClass states them.
constexpr double kMediumBandwidthGbPerSecond = 400;
constexpr double kHighBandwidthGbPerSecond = 900;

std::string LoadText(const v1::Serving& serving) {
  if (serving.saturated()) {
    return absl::StrCat("It completes at most ",
                        FigureText(serving.max_requests_per_second()),
                        " requests a second, so the queue grows without end.");
  }
  return absl::StrCat("At ", FigureText(serving.requests_per_second()),
                      " requests a second, expect about ",
                      RateText(1000 / serving.tpot_ms()),
                      " for each, and 95% to start within ",
                      DurationText(serving.ttft_p95_ms()), ".");
}

// Headroom is optional, so a tight fit is told by what it cannot do without.
std::string MemorySentence(const EvaluatedCell& current) {
  const v1::Memory& memory = current.memory();
  const v1::Options& options = current.options();
  const bool uses_headroom = current.evaluation.fit() == v1::FIT_TIGHT;
  std::string text = absl::StrCat(
      current.model().name(), " at ", current.quant().id(), " needs ",
      GibText(memory.required_gib() -
              (uses_headroom ? memory.headroom_gib() : 0)),
      " for ",
      options.concurrency() > 1 && !options.has_traffic()
          ? absl::StrCat(PluralText(options.concurrency(), "user"),
                         ", each with ")
          : "",
      CountText(options.context_tokens()), " tokens of context, and ",
      current.SetupName(), " has ", GibText(memory.available_gib()),
      " to use.");
  if (uses_headroom) {
    absl::StrAppend(&text, " It fits by using some of the ",
                    GibText(memory.headroom_gib()), " of optional headroom.");
  } else if (current.evaluation.fit() != v1::FIT_RUNS_WELL &&
             !current.cell.placed_by_hand() &&
             memory.required_gib() <= memory.available_gib()) {
    text += " Whole layers do not divide that evenly among the devices.";
  }
  if (current.evaluation.fit() != v1::FIT_OFFLOAD) return text;
  absl::StrAppend(&text, " Offload takes ", GibText(memory.host_needed_gib()),
                  " of host memory");
  if (NeedsUnstatedHost(current.catalog(), current.cell,
                        FiguresOf(current.evaluation))) {
    absl::StrAppend(
        &text, ", so the computer must have ",
        LargerHostText(current.estimator.catalog(), memory.host_needed_gib()));
  }
  return text + ".";
}

std::string SummaryOf(const EvaluatedCell& current,
                      const v1::EvaluateResponse& report) {
  std::string text =
      current.evaluation.fit() == v1::FIT_UNSUPPORTED
          ? absl::StrCat(current.model().name(), " at ", current.quant().id(),
                         " cannot run on ", current.SetupName(), " as asked. ",
                         ReasonText(current.evaluation.reason()))
          : MemorySentence(current);
  if (current.evaluation.has_serving()) {
    absl::StrAppend(&text, " ", LoadText(current.evaluation.serving()));
  } else if (current.runs()) {
    absl::StrAppend(&text, " Expect about ", current.DecodeText(), ". ",
                    current.FirstTokenSentence());
  }
  for (const v1::Evaluation& row : report.quants()) {
    if (row.quant() == report.recommended_quant() && Runs(row.fit()) &&
        row.quant() != current.quant().id()) {
      absl::StrAppend(&text, " The recommended quant here is ", row.quant(),
                      ".");
    }
  }
  return text;
}

v1::Capacity CapacityOf(const EvaluatedCell& current) {
  if (current.evaluation.fit() == v1::FIT_UNSUPPORTED) {
    return v1::CAPACITY_UNSPECIFIED;
  }
  const v1::Memory& memory = current.memory();
  if (memory.required_gib() - memory.headroom_gib() > memory.available_gib() ||
      current.evaluation.fit() == v1::FIT_TOO_LARGE ||
      (current.evaluation.fit() == v1::FIT_OFFLOAD &&
       !current.cell.placed_by_hand())) {
    return v1::CAPACITY_EXCEEDED;
  }
  const double share = memory.required_gib() / memory.available_gib();
  if (share <= kRoomyMemoryShare) return v1::CAPACITY_ROOMY;
  return share <= kAdequateMemoryShare ? v1::CAPACITY_ADEQUATE
                                       : v1::CAPACITY_TIGHT;
}

v1::BandwidthClass BandwidthClassOf(const v1::Hardware& hardware) {
  const double bandwidth = hardware.bandwidth_gb_per_second();
  if (bandwidth >= kHighBandwidthGbPerSecond) return v1::BANDWIDTH_CLASS_HIGH;
  return bandwidth >= kMediumBandwidthGbPerSecond ? v1::BANDWIDTH_CLASS_MEDIUM
                                                  : v1::BANDWIDTH_CLASS_LOW;
}

v1::Stack StackOf(const EvaluatedCell& current) {
  const v1::Runtime* engine = current.FindEngine();
  if (engine == nullptr || current.evaluation.fit() == v1::FIT_UNSUPPORTED) {
    return v1::STACK_UNSPECIFIED;
  }
  return engine->rules().serving_readiness() > engine->rules().ease()
             ? v1::STACK_SERVING
             : v1::STACK_BASIC;
}

}  // namespace

void WriteVerdict(const EvaluatedCell& current, v1::EvaluateResponse* report) {
  v1::Finding& verdict = *report->mutable_verdict();
  verdict.set_code(absl::AsciiStrToLower(
      absl::StripPrefix(v1::Verdict_Name(current.verdict()), "VERDICT_")));
  verdict.set_message(std::string(VerdictText(current.verdict())));
  if (IsUsable(current.verdict()) &&
      current.speed().ttft_ms() > current.workload().usable_ttft_ms())
    verdict.mutable_message()->append(
        ", after a long wait for the first token");
  report->set_summary(SummaryOf(current, *report));
  v1::Tags* tags = report->mutable_tags();
  tags->set_runtime(current.options().runtime());
  tags->set_capacity(CapacityOf(current));
  tags->set_bandwidth(BandwidthClassOf(current.hardware()));
  tags->set_stack(StackOf(current));
  tags->set_bottleneck(current.evaluation.bottleneck());
}

}  // namespace fitmatrix
