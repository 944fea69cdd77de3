#include "server/cli/report/answer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "server/cli/report/findings.h"
#include "server/cli/report/money.h"
#include "server/cli/report/wording.h"

namespace fitmatrix {
namespace {

// Adds a labelled fact, unless it is empty.
void AddFact(Page& page, const std::string& label, const Phrase& fact) {
  constexpr int kLabelWidth = 14;
  if (fact.text.empty()) return;
  page.Labelled({label, Ink::kFaint}, kLabelWidth, fact);
}

// Returns "`word` `noun`", or nothing if `word` is empty.
std::string Qualified(const std::string& word, absl::string_view noun) {
  return word.empty() ? "" : absl::StrCat(word, " ", noun);
}

std::string SetupInWords(const v1::EvaluateResponse& report) {
  const v1::Evaluation& cell = report.evaluation();
  if (!cell.machine_name().empty() || !report.has_hardware())
    return HardwareInWords(cell);
  const int count = cell.options().device_count();
  return (count > 1 ? absl::StrCat(count, "× ") : "") +
         report.hardware().name();
}

std::string DeviceSizeInWords(const v1::EvaluateResponse& report) {
  if (report.machine().devices_size() > 1)
    return DevicesInWords(report.machine());
  if (!report.has_hardware()) return "";
  const v1::Hardware& device = report.hardware();
  return absl::StrCat(device.memory_gib(), " GiB at ",
                      FigureText(device.bandwidth_gb_per_second()),
                      report.evaluation().options().device_count() > 1
                          ? " GB/s each"
                          : " GB/s");
}

std::string DivisionInWords(const v1::Evaluation& cell) {
  if (cell.parallelism() != v1::PARALLELISM_TENSOR)
    return EnumWord(cell.parallelism());
  const v1::ParallelPlan& plan = cell.parallel();
  return std::max({plan.pipeline(), plan.expert(), plan.attention_data()}) > 1
             ? ParallelPlanInWords(cell)
             : "tensor-parallel";
}

std::string LoadInWords(const v1::Options& options) {
  const double rate = options.traffic().requests_per_second();
  if (rate > 0) return absl::StrCat(rate, " requests a second");
  return PluralText(std::max(options.concurrency(), 1),
                    options.has_traffic() ? "closed-loop client" : "user");
}

void AddCost(const v1::Evaluation& cell, Page& page) {
  const v1::Cost& cost = cell.cost();
  const bool at_a_rate = cell.options().traffic().requests_per_second() > 0;
  AddFact(page, "In all", TotalInWords(cost));
  AddFact(page, "Running cost",
          Dotted({HourlyCostInWords(cost),
                  cost.per_million_output_tokens() > 0
                      ? MoneyText(cost.per_million_output_tokens(),
                                  cost.currency()) +
                            " a million output tokens, " +
                            (at_a_rate ? "at this rate" : "if never idle")
                      : ""}));
}

void AddVerdict(const v1::EvaluateResponse& report, Page& page) {
  const v1::Evaluation& cell = report.evaluation();
  page.Paragraph({absl::StrCat(report.has_model() ? report.model().name()
                                                  : cell.model_id(),
                               " on ", SetupInWords(report)),
                  Ink::kBold});
  const Phrase fit = VerdictPhrase(cell);
  page.Paragraph(
      {Dotted({report.has_verdict() ? report.verdict().message() : fit.text,
               absl::StrCat("grade ", cell.grade()),
               cell.has_score_parts()
                   ? absl::StrCat("score ", std::floor(cell.score()), "/100")
                   : ""}),
       fit.ink});
  const std::string& summary =
      report.summary().empty() ? cell.reason().message() : report.summary();
  if (!summary.empty()) {
    page.Line();
    page.Paragraph(summary);
  }
  if (!report.has_next_step()) return;
  page.Heading("Next step");
  page.Paragraph(report.next_step().message());
}

void AddSetup(const v1::EvaluateResponse& report, Page& page) {
  const v1::Evaluation& cell = report.evaluation();
  const v1::Options& options = cell.options();
  page.Heading("Setup");
  if (const v1::Model& model = report.model(); report.has_model()) {
    AddFact(page, "Model",
            Dotted({ModelSizeInWords(model),
                    model.max_context_tokens() > 0
                        ? absl::StrCat("up to ",
                                       TokensText(model.max_context_tokens()),
                                       " context")
                        : "",
                    CapabilitiesInWords(model), model.license()}));
  }
  const std::string price = PriceInWords(cell);
  const bool unpriced = price.empty() && cell.cost().per_hour() == 0;
  AddFact(page, "Hardware",
          Dotted({DeviceSizeInWords(report),
                  unpriced ? "price not known" : price}));
  AddCost(cell, page);
  AddFact(page, "Runs as",
          Dotted({cell.quant(), options.runtime(), options.backend(),
                  Qualified(options.kv_cache_type(), "cache"),
                  options.has_flash_attention() && !options.flash_attention()
                      ? "no flash attention"
                      : "",
                  options.micro_batch_tokens() > 0
                      ? "micro-batch " + CountText(options.micro_batch_tokens())
                      : "",
                  cell.kernel() == v1::KERNEL_FALLBACK ? "fallback kernel" : "",
                  DivisionInWords(cell)}));
  AddFact(page, "Workload",
          Dotted({cell.workload(),
                  TokensText(options.context_tokens()) + " context",
                  absl::StrCat(CountText(options.cached_tokens()), " cached, ",
                               CountText(options.prompt_tokens()), " in, ",
                               CountText(options.output_tokens()), " out"),
                  LoadInWords(options)}));
  const v1::Tags& tags = report.tags();
  AddFact(page, "At a glance",
          Dotted({Qualified(EnumWord(tags.capacity()), "capacity"),
                  Qualified(EnumWord(tags.bandwidth()), "bandwidth"),
                  Qualified(EnumWord(tags.stack()), "stack"),
                  Qualified(EnumWord(cell.bottleneck()), "bottleneck")}));
}

// The bar spans what is available, or what is required if that is more, with a
// mark where the devices end. Shades tell the parts apart without colour.
void AddMemoryBar(const v1::Memory& memory, bool uses_headroom, Page& page) {
  struct Part {
    const char* name;
    double gib;
    const char* shade;
    Ink ink;
  };
  const double span = std::max(memory.required_gib(), memory.available_gib());
  if (span <= 0) return;
  const std::array<Part, 5> parts = {{
      {"weights", memory.weights_gib(), "█", Ink::kBlue},
      {"KV cache", memory.kv_cache_gib(), "▓", Ink::kMagenta},
      {"runtime", memory.runtime_gib(), "▒", Ink::kCyan},
      {"headroom", memory.headroom_gib(), "░", Ink::kYellow},
      {"free", span - memory.required_gib(), "·", Ink::kFaint},
  }};
  constexpr int kWidestBar = 76;
  const int width = std::clamp(page.prose_width(), 1, kWidestBar);
  const auto column_of = [&](double gib) {
    return static_cast<int>(std::lround(gib / span * width));
  };

  std::vector<Phrase> bar;
  std::vector<Phrase> legend;
  double gib_so_far = 0;
  for (const Part& part : parts) {
    if (part.gib <= 0) continue;
    const int start = column_of(gib_so_far);
    gib_so_far += part.gib;
    bar.emplace_back(Repeated(part.shade, column_of(gib_so_far) - start),
                     part.ink);
    legend.emplace_back(part.shade, part.ink);
    legend.emplace_back(
        absl::StrCat(" ", part.name, " ", TenthsText(part.gib), "  "));
  }
  page.Line(bar);
  if (memory.required_gib() > memory.available_gib()) {
    const int end = std::min(column_of(memory.available_gib()), width - 1);
    const std::string shortfall = absl::StrCat(
        FigureText(memory.required_gib() - memory.available_gib()),
        uses_headroom ? " GiB of the headroom is used" : " GiB over");
    const int before = end - DisplayWidth(shortfall) - 1;
    const std::string brace = Repeated("▔", width - end);
    page.Line({Repeated(" ", before < 0 ? end : before),
               {before < 0 ? absl::StrCat(brace, " ", shortfall)
                           : absl::StrCat(shortfall, " ", brace),
                uses_headroom ? Ink::kYellow : Ink::kRed}});
  }
  page.Line(legend);
}

// Neighbours that hold the same share one line.
void AddDeviceShares(const v1::Evaluation& cell, Page& page) {
  const auto words_for = [&](int i) {
    const v1::DeviceShare& device = cell.devices(i);
    return Dotted(
        {device.hardware_id(),
         (cell.parallelism() == v1::PARALLELISM_TENSOR ? "a slice of " : "") +
             PluralText(device.layer_count(), "layer"),
         absl::StrCat(TenthsText(device.required_gib()), " of ",
                      GibText(device.available_gib()))});
  };
  for (int first = 0, end = 1; first < cell.devices_size(); first = end++) {
    const std::string words = words_for(first);
    while (end < cell.devices_size() && words_for(end) == words) ++end;
    AddFact(page,
            end - first > 1 ? absl::StrCat("GPUs ", first, "–", end - 1)
                            : absl::StrCat("GPU ", first),
            words);
  }
}

void AddMemory(const v1::Evaluation& cell, Page& page) {
  if (!cell.has_memory()) return;
  const v1::Memory& memory = cell.memory();
  const bool uses_headroom = cell.fit() == v1::FIT_TIGHT;
  const double needed_gib =
      memory.required_gib() - (uses_headroom ? memory.headroom_gib() : 0);
  std::string need = absl::StrCat(TenthsText(needed_gib), " of ",
                                  TenthsText(memory.available_gib()), " GiB");
  if (memory.available_gib() > 0) {
    absl::StrAppendFormat(&need, " (%.0f%%)",
                          100 * needed_gib / memory.available_gib());
  }
  page.Heading("Memory",
               uses_headroom ? need + ", before optional headroom" : need);
  AddMemoryBar(memory, uses_headroom, page);
  page.Line();
  AddDeviceShares(cell, page);
  if (memory.offloaded_gib() > 0) {
    const v1::Options& options = cell.options();
    AddFact(page, "On the host",
            Dotted({GibText(memory.offloaded_gib()),
                    options.cpu_moe_layers() > 0
                        ? "the experts of " +
                              PluralText(options.cpu_moe_layers(), "layer")
                        : PluralText(options.gpu_layers(), "layer") +
                              " left on the GPU"}));
  }
  AddFact(page, "Host needs",
          Qualified(HostGibInWords(cell), "GiB, beside the system's own"));
  if (memory.kv_pool_gib() > 0)
    AddFact(page, "Cache pool",
            GibText(memory.kv_pool_gib()) +
                (cell.options().device_count() > 1 ? " on each device" : ""));
  AddFact(page, "Download", GibText(memory.file_gib() + memory.vision_gib()));
  if (cell.safe_context_tokens() > 0) {
    AddFact(page, "Safe context",
            TokensText(cell.safe_context_tokens()) + " tokens");
  }
  if (cell.max_concurrency() > 0) {
    AddFact(
        page, "Room for",
        cell.options().has_traffic() && memory.kv_pool_gib() > 0
            ? PluralText(cell.max_concurrency(), "such request")
            : PluralText(cell.max_concurrency(), "user") + " at this context");
  }
}

std::string BasisInWords(v1::Basis basis) {
  switch (basis) {
    case v1::BASIS_MEASURED_DEVICE:
      return "estimated; calibrated on this device";
    case v1::BASIS_SIMILAR_DEVICES:
      return "estimated; calibrated on similar devices";
    case v1::BASIS_EXTRAPOLATED:
      return "extrapolated from other hardware or setups";
    default:
      return "a rough estimate";
  }
}

std::string TimelineInWords(const v1::Timeline& timeline) {
  if (timeline.total_ms() <= 0) return "";
  return absl::StrCat(DurationText(timeline.total_ms()), " = ",
                      timeline.load_ms() > 0
                          ? DurationText(timeline.load_ms()) + " load + "
                          : "",
                      DurationText(timeline.prefill_ms()), " prefill + ",
                      DurationText(timeline.decode_ms()), " decode");
}

void AddServing(const v1::Serving& serving, Page& page) {
  AddFact(page, "First token",
          serving.saturated()
              ? Phrase("saturated: the queue grows without end", Ink::kRed)
              : Phrase(absl::StrCat(DurationText(serving.ttft_ms()),
                                    " on average; 95% within ",
                                    DurationText(serving.ttft_p95_ms()))));
  AddFact(page, "Each token", FigureText(serving.tpot_ms()) + " ms");
  AddFact(page, "Requests",
          absl::StrCat(FigureText(serving.requests_per_second()),
                       " a second, of at most ",
                       FigureText(serving.max_requests_per_second())));
  AddFact(page, "Running",
          absl::StrCat(FigureText(serving.running_request_count()),
                       " on average, of at most ",
                       CountText(serving.max_running_request_count())));
}

void AddSpeed(const v1::EvaluateResponse& report, Page& page) {
  const v1::Evaluation& cell = report.evaluation();
  if (!cell.has_speed()) return;
  const v1::Speed& speed = cell.speed();
  const bool shared = cell.options().concurrency() > 1 || cell.has_serving();
  page.Heading("Speed", BasisInWords(cell.basis()));
  AddFact(page, "Decode",
          {absl::StrCat(DecodeInWords(speed), " tok/s",
                        shared ? " for each user" : "", " (likely ",
                        DecodeRangeInWords(speed), ")"),
           Ink::kBold});
  if (shared) {
    AddFact(page, "All users", RateText(speed.total_tokens_per_second()));
  }
  AddFact(page, "Prefill", RateText(speed.prefill_tokens_per_second()));
  if (cell.has_serving()) return AddServing(cell.serving(), page);
  AddFact(page, "First token", TtftInWords(speed));
  AddFact(page, "Cold request", TimelineInWords(report.cold_timeline()));
  AddFact(page, "Warm request", TimelineInWords(report.warm_timeline()));
}

void AddScore(const v1::Evaluation& cell, Page& page) {
  if (!cell.has_score_parts()) return;
  const v1::ScoreParts& parts = cell.score_parts();
  page.Heading("Score", Qualified(EnumWord(cell.options().mode()), "mode"));
  page.Paragraph(absl::StrFormat(
      "quality %.0f · fit %.0f · speed %.0f · memory %.0f · stack %.0f · "
      "usability %.0f",
      parts.quality(), parts.fit(), parts.speed(), parts.memory(),
      parts.stack(), parts.usability()));
}

void AddExplanation(const v1::Explanation& explanation, Page& page) {
  if (explanation.decode().empty()) return;
  const auto in_words = [](const auto& terms) {
    std::vector<std::string> words;
    words.reserve(terms.size());
    for (const v1::Explanation::Term& term : terms) {
      words.push_back(
          absl::StrCat(absl::StrReplaceAll(term.code(), {{"_", " "}}), " ",
                       FigureText(term.ms())));
    }
    return Dotted(words);
  };
  page.Heading("Where the time goes", "in ms");
  AddFact(page, "Each token", in_words(explanation.decode()));
  AddFact(page, "First token", in_words(explanation.prefill()));
  AddFindings("What lowers usability", explanation.usability(), page);
}

// The full view spells these out among its assumptions.
void AddCaveats(const v1::Evaluation& cell, Page& page) {
  if (cell.caveats().empty()) return;
  page.Heading("Caveats");
  page.Paragraph(CaveatsInWords(cell));
}

}  // namespace

void AddAnswer(const v1::EvaluateResponse& report, Page& page) {
  AddVerdict(report, page);
  AddSetup(report, page);
  AddMemory(report.evaluation(), page);
  AddSpeed(report, page);
  AddScore(report.evaluation(), page);
  AddExplanation(report.explanation(), page);
  if (!report.has_verdict()) AddCaveats(report.evaluation(), page);
}

}  // namespace fitmatrix
