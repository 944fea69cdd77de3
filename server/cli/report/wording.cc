#include "server/cli/report/wording.h"

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "server/cli/report/money.h"

namespace fitmatrix {

std::string ModelSizeInWords(const v1::Model& model) {
  const int64_t active = model.active_parameter_count();
  std::string size = ParametersText(model.parameter_count());
  if (active > 0 && ParametersText(active) != size) {
    absl::StrAppend(&size, ", ", ParametersText(active), " active");
  }
  return size;
}

std::string CapabilitiesInWords(const v1::Model& model) {
  std::vector<std::string> words;
  for (const int capability : model.capabilities()) {
    words.push_back(EnumWord(v1::Capability_descriptor(), capability));
  }
  return absl::StrJoin(words, ", ");
}

std::string DevicesInWords(const v1::Machine& machine) {
  if (machine.devices().empty()) return "no GPU";
  return absl::StrJoin(machine.devices(), " + ",
                       [](std::string* out, const v1::DeviceGroup& group) {
                         if (group.count() > 1)
                           absl::StrAppend(out, group.count(), "× ");
                         out->append(group.has_custom_hardware()
                                         ? group.custom_hardware().name()
                                         : group.hardware());
                       });
}

std::string LabelsInWords(
    const google::protobuf::Map<std::string, std::string>& labels) {
  const std::map<std::string, std::string> sorted(labels.begin(), labels.end());
  return absl::StrJoin(sorted, "; ", absl::PairFormatter("="));
}

std::string Dotted(std::vector<std::string> parts) {
  std::erase(parts, "");
  return absl::StrJoin(parts, " · ");
}

Phrase VerdictPhrase(v1::Fit fit, v1::Verdict verdict) {
  const std::string memory =
      fit == v1::FIT_RUNS_WELL ? "fits" : EnumInWords(fit);
  switch (verdict) {
    case v1::VERDICT_RUNS_WELL:
      return {EnumInWords(verdict), Ink::kGreen};
    case v1::VERDICT_LOW_QUALITY:
      return {memory + ", low quality", Ink::kYellow};
    case v1::VERDICT_TOO_SLOW:
    case v1::VERDICT_SATURATED:
      return {absl::StrCat(memory, ", ", EnumInWords(verdict)), Ink::kRed};
    default:  // A server from before there were verdicts comes here too.
      return {memory, fit < v1::FIT_TOO_LARGE ? Ink::kYellow : Ink::kRed};
  }
}

Phrase ScorePhrase(const v1::Evaluation& evaluation) {
  if (!evaluation.has_score_parts()) return evaluation.grade();
  // Rounding up could show a score that has not earned its grade.
  return absl::StrFormat("%.0f %s", std::floor(evaluation.score()),
                         evaluation.grade());
}

std::string HardwareInWords(const v1::Evaluation& evaluation) {
  if (!evaluation.machine_name().empty()) return evaluation.machine_name();
  const int count = evaluation.options().device_count();
  if (count <= 1) return evaluation.hardware_id();
  return absl::StrCat(count, "× ", evaluation.hardware_id());
}

std::string RequiredGibInWords(const v1::Evaluation& evaluation) {
  if (!evaluation.has_memory()) return "";
  return TenthsText(evaluation.memory().required_gib());
}

std::string HostGibInWords(const v1::Evaluation& evaluation) {
  constexpr double kLargeGib = 4;  // Any computer can spare less.
  const v1::Memory& memory = evaluation.memory();
  const bool uses_host =
      evaluation.fit() == v1::FIT_OFFLOAD ||
      evaluation.reason().code() == v1::REASON_CODE_HOST_MEMORY;
  // Where the device's memory is the host's, it is the same figure over again.
  const bool shared =
      std::abs(memory.host_needed_gib() + memory.headroom_gib() -
               memory.required_gib()) < 1e-4 * memory.required_gib();
  return uses_host || (evaluation.has_speed() && !shared &&
                       memory.host_needed_gib() >= kLargeGib)
             ? TenthsText(memory.host_needed_gib())
             : "";
}

std::string DecodeInWords(const v1::Speed& speed) {
  const double decode = speed.decode_tokens_per_second();
  return decode > 0 ? FigureText(decode) : "";
}

std::string DecodeRangeInWords(const v1::Speed& speed) {
  if (speed.decode_high_tokens_per_second() <= 0) return "";
  return absl::StrCat(FigureText(speed.decode_low_tokens_per_second()), "–",
                      FigureText(speed.decode_high_tokens_per_second()));
}

std::string TtftInWords(const v1::Speed& speed) {
  return speed.ttft_ms() > 0 ? DurationText(speed.ttft_ms()) : "";
}

std::string ParallelPlanInWords(const v1::Evaluation& evaluation) {
  const v1::ParallelPlan& plan = evaluation.parallel();
  std::vector<std::string> words;
  for (const auto& [name, count] :
       {std::pair("TP", plan.tensor()), std::pair("PP", plan.pipeline()),
        std::pair("EP", plan.expert()),
        std::pair("DP", plan.attention_data())}) {
    if (count > 1) words.push_back(absl::StrCat(name, count));
  }
  return absl::StrJoin(words, " ");
}

std::string CaveatsInWords(const v1::Evaluation& evaluation) {
  std::vector<std::string> words;
  for (const int caveat : evaluation.caveats()) {
    words.push_back(EnumInWords(static_cast<v1::Caveat>(caveat)));
  }
  return absl::StrJoin(words, ", ");
}

std::string MoreModelsInWords(const v1::Row& row) {
  return absl::StrJoin(row.more_models(), ", ",
                       [](std::string* out, const v1::Evaluation& other) {
                         absl::StrAppend(out, other.model_id(), " (",
                                         other.quant(), ")");
                       });
}

std::string UpgradesInWords(const v1::Row& row) {
  return absl::StrJoin(
      row.upgrades(), ", ", [](std::string* out, const v1::Upgrade& upgrade) {
        absl::StrAppend(out, HardwareInWords(upgrade.evaluation()), " (",
                        CostInWords(upgrade), ")");
      });
}

}  // namespace fitmatrix
