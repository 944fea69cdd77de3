#include "engine/advice/report/faq.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/advice/upgrades/upgrades.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

std::string ForEachUserText(const EvaluatedCell& current) {
  const v1::Options& options = current.options();
  if (options.concurrency() == 1 || options.has_traffic()) return "";
  return " for each of " + PluralText(options.concurrency(), "user");
}

std::string MemoryAnswer(const EvaluatedCell& current) {
  const v1::Memory& memory = current.memory();
  return absl::StrCat(
      GibText(memory.required_gib()), " at ", current.quant().id(), " with ",
      CountText(current.options().context_tokens()), " tokens of context",
      ForEachUserText(current), ": ", GibText(memory.weights_gib()),
      " of weights, ", GibText(memory.kv_cache_gib()), " of KV cache, ",
      GibText(memory.runtime_gib()), " for the runtime and ",
      GibText(memory.headroom_gib()), " of optional headroom. The download is ",
      GibText(memory.file_gib() + memory.vision_gib()), ".");
}

std::string QuantAnswer(const v1::EvaluateResponse& report) {
  if (report.model().has_weights_file()) {
    return absl::StrCat("The report keeps to your file's, ",
                        report.recommended_quant(),
                        ". The quant table shows how others would do.");
  }
  for (const v1::Evaluation& row : report.quants()) {
    if (row.quant() == report.recommended_quant() && Runs(row.fit())) {
      return absl::StrCat(
          row.quant(), ", the best balance of quality, fit and speed here: it ",
          OutcomeText(row), ".");
    }
  }
  return absl::StrCat("None runs here as asked. ", report.recommended_quant(),
                      " is the usual choice on hardware that can hold it.");
}

std::string SpeedAnswer(const EvaluatedCell& current) {
  const v1::Speed& speed = current.speed();
  return absl::StrCat("About ", current.DecodeText(), " at ",
                      current.quant().id(), ", and likely between ",
                      RateText(speed.decode_low_tokens_per_second()), " and ",
                      RateText(speed.decode_high_tokens_per_second()), ". ",
                      current.FirstTokenSentence());
}

std::string WorkloadAnswer(const EvaluatedCell& current,
                           const v1::EvaluateResponse& report) {
  std::string text = absl::StrCat("At ", current.quant().id(), ":");
  for (int i = 0; i < report.workloads_size(); ++i) {
    absl::StrAppend(&text, i == 0 ? " for " : "; for ",
                    current.catalog().workloads(i).name(), " it ",
                    OutcomeText(report.workloads(i)));
  }
  return text + ".";
}

std::string ContextAnswer(const EvaluatedCell& current) {
  const int32_t safe = current.evaluation.safe_context_tokens();
  const int32_t limit = current.model().max_context_tokens();
  if (safe > 0 && safe == limit) {
    return absl::StrCat("All ", CountText(limit),
                        " tokens that the model supports",
                        ForEachUserText(current), ".");
  }
  return absl::StrCat(
      safe > 0 ? absl::StrCat("Up to ", PluralText(safe, "token"))
               : "No context",
      " at ", current.quant().id(), safe > 0 ? " fit" : " fits",
      current.cell.placed_by_hand() ? " at this placement" : " on the device",
      ForEachUserText(current), " with headroom to spare. ",
      limit > 0 ? absl::StrCat("The model supports ", CountText(limit), ".")
                : "The model's own limit is not known, and may be lower.");
}

std::string UsersAnswer(const EvaluatedCell& current) {
  if (current.options().has_traffic() && current.memory().kv_pool_gib() > 0) {
    return absl::StrCat(
        "Its cache holds ",
        PluralText(current.evaluation.max_concurrency(), "request"),
        " of this size at once. Every one that is running slows the others.");
  }
  return absl::StrCat("It has room for ",
                      PluralText(current.evaluation.max_concurrency(), "user"),
                      " with ", CountText(current.options().context_tokens()),
                      " tokens of context each. Every user who is active at "
                      "once slows the others.");
}

std::string UpgradeAnswer(const EvaluatedCell& current,
                          const v1::EvaluateResponse& report) {
  if (report.upgrades().empty()) return report.upgrade_notes(0).message();
  const v1::Upgrade& first = report.upgrades(0);
  return absl::StrCat("Yes. ", PurchaseText(current, first), ". At ",
                      first.evaluation().quant(), " it ",
                      OutcomeText(first.evaluation()), ".");
}

}  // namespace

void WriteFaq(const EvaluatedCell& current, v1::EvaluateResponse* report) {
  const auto add = [&](const char* code, std::string question,
                       std::string answer) {
    v1::Question* entry = report->add_faq();
    entry->set_code(code);
    entry->set_question(std::move(question));
    entry->set_answer(std::move(answer));
  };
  const std::string& model = current.model().name();
  const std::string setup = current.SetupName();
  const bool sized = current.evaluation.has_memory();

  add("can_it_run", absl::StrCat("Can ", setup, " run ", model, "?"),
      absl::StrCat(report->verdict().message(), ". ", report->summary()));
  if (sized) {
    add("memory", absl::StrCat("How much memory does ", model, " need?"),
        MemoryAnswer(current));
  }
  add("best_quant", absl::StrCat("Which quant is best on ", setup, "?"),
      QuantAnswer(*report));
  if (current.runs()) {
    add("speed", absl::StrCat("How fast is ", model, " on ", setup, "?"),
        SpeedAnswer(current));
  }
  if (sized) {
    add("workloads", "What is this setup good for?",
        WorkloadAnswer(current, *report));
    add("context", "How much context can it use?", ContextAnswer(current));
  }
  if (current.evaluation.max_concurrency() > 0) {
    add("users", "How many users can it serve?", UsersAnswer(current));
  }
  if (current.cell.device().memory_kind == v1::MEMORY_KIND_UNIFIED) {
    add("unified_memory", "Is unified memory as fast as a graphics card's?",
        absl::StrCat("It depends on bandwidth, which sets the pace of decode, "
                     "not on size. This memory moves ",
                     current.hardware().bandwidth_gb_per_second(),
                     " GB/s. A card with more is faster for a model that it "
                     "can hold, and usually reads prompts faster too."));
  }
  add("upgrade", "Would other hardware run it better?",
      UpgradeAnswer(current, *report));
}

}  // namespace fitmatrix
