#include "engine/calibrate/bench_results.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/base/table.h"
#include "catalog/base/text_file.h"
#include "engine/calibrate/serving_run.h"
#include "nlohmann/json.hpp"

namespace fitmatrix {
namespace {

using Json = nlohmann::json;

// Returns 0 for a key that is missing, null or "inf".
double NumberAt(const Json& result, const char* key) {
  const auto found = result.find(key);
  if (found == result.end()) return 0;
  double number = found->is_number() ? found->get<double>() : 0;
  if (found->is_string() &&
      !absl::SimpleAtod(found->get<std::string>(), &number))
    return 0;
  return std::isfinite(number) ? number : 0;
}

std::string TextAt(const Json& result, const std::string& key) {
  const auto found = result.find(key);
  if (found == result.end() || !(found->is_string() || found->is_number()))
    return "";
  return found->is_string() ? found->get<std::string>() : found->dump();
}

// Returns the settings that the benchmark itself records.
absl::StatusOr<RunSetup> RecordedSetup(const Json& result) {
  const double completed = NumberAt(result, "completed");
  if (completed < 1)
    return BadField(
        "completed",
        "is missing or 0; give a result of `vllm bench serve --save-result`");
  const auto whole = [](double count) {
    return absl::StrFormat("%.0f", std::max(1.0, count));
  };
  RunSetup setup = {
      {"model", TextAt(result, "model_id")},
      {"prompt_tokens",
       whole(NumberAt(result, "total_input_tokens") / completed)},
      {"output_tokens",
       whole(NumberAt(result, "total_output_tokens") / completed)}};
  const double rate = NumberAt(result, "request_rate");
  const double cap = NumberAt(result, "max_concurrency");
  // With both, it is a closed loop if the clients could not keep to the rate.
  if (rate > 0 &&
      (cap == 0 || NumberAt(result, "request_throughput") > 0.8 * rate)) {
    setup["requests_per_second"] = absl::StrFormat("%.6f", rate);
  } else {
    const double clients = cap > 0 ? std::min(cap, completed) : completed;
    setup["concurrency"] = whole(clients);
    setup["requests_per_user"] = whole(completed / clients);
  }
  return setup;
}

absl::Status ReadResult(const Json& result, const RunSetup& given,
                        ServingRun& run) {
  if (!result.is_object())
    return absl::InvalidArgumentError("it is not a JSON object");
  ASSIGN_OR_RETURN(RunSetup recorded, RecordedSetup(result));
  for (const RunSetting& setting : RunSettings()) {
    std::string text = given.contains(setting.name)
                           ? given.at(setting.name)
                           : TextAt(result, setting.name);
    if (text.empty()) text = recorded[setting.name];
    const auto [field, message] = run.FieldOf(setting);
    if (!text.empty()) {
      RETURN_IF_ERROR(InField(setting.name, SetField(*field, text, *message)));
    } else if (message == &run.request) {
      return BadField(
          setting.name,
          absl::StrCat("the result does not say; add --setup=", setting.name,
                       "=NAME, or run the benchmark with --metadata ",
                       setting.name, "=NAME"));
    }
  }
  run.tpot_ms = NumberAt(result, "mean_tpot_ms");
  run.ttft_ms = NumberAt(result, "mean_ttft_ms");
  return absl::OkStatus();
}

absl::Status CheckSetupNames(const RunSetup& setup) {
  std::vector<std::string> names;
  for (const RunSetting& setting : RunSettings())
    names.emplace_back(setting.name);
  for (const auto& [name, value] : setup) {
    if (!absl::c_linear_search(names, name))
      return BadField("--setup", absl::StrCat(Quoted(name), " is not one of ",
                                              absl::StrJoin(names, ", ")));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Json>> SplitResults(absl::string_view text) {
  std::istringstream input{std::string(text)};
  std::vector<Json> results;
  while (input >> std::ws && !input.eof()) {
    Json value;
    // The reader of several values in a row has no form that does not throw.
    try {
      input >> value;
    } catch (const Json::exception& error) {
      // What it last read is the user's text, which may end in mid-character.
      const absl::string_view cause =
          absl::string_view(error.what()).substr(0, 200);
      return absl::InvalidArgumentError(absl::StrCat(
          "result ", results.size() + 1,
          " is not JSON: ", cause.substr(0, cause.find("; last read"))));
    }
    if (value.is_array()) {
      std::ranges::move(value, std::back_inserter(results));
    } else {
      results.push_back(std::move(value));
    }
    if (results.size() > kMaxTableRows)
      return absl::InvalidArgumentError(absl::StrCat(
          "it has more than the limit of ", kMaxTableRows, " results"));
  }
  return results;
}

}  // namespace

bool LooksLikeBenchResults(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (absl::StartsWith(text, "["))
    text = absl::StripLeadingAsciiWhitespace(text.substr(1));
  return absl::StartsWith(text, "{");
}

absl::StatusOr<std::vector<Measurement>> ParseBenchResults(
    absl::string_view text, const RunSetup& setup,
    std::vector<std::string>& notes) {
  RETURN_IF_ERROR(CheckSetupNames(setup));
  ASSIGN_OR_RETURN(const std::vector<Json> results, SplitResults(text));
  std::vector<Measurement> measurements;
  int number = 0;
  bool assumes_setup = false;
  for (const Json& result : results) {
    ServingRun run = {.origin = absl::StrCat("result ", ++number)};
    RETURN_IF_ERROR(InField(run.origin, ReadResult(result, setup, run)));
    if (NumberAt(result, "spec_decode_num_drafts") > 0 ||
        NumberAt(result, "failed") > 0) {
      notes.push_back(
          run.origin +
          " is left out, since it used speculation or some requests failed");
      continue;
    }
    RETURN_IF_ERROR(InField(run.origin, run.AppendTo(measurements)));
    const v1::Options& options = run.request.options();
    assumes_setup |= options.runtime().empty() ||
                     options.device_count() + options.parallel().tensor() == 0;
  }
  if (assumes_setup) {
    notes.emplace_back(
        "a result that states no runtime or device_count is taken for the "
        "usual runtime, or the hardware's own devices");
  }
  return measurements;
}

}  // namespace fitmatrix
