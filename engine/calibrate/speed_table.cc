#include "engine/calibrate/speed_table.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/status.h"
#include "catalog/base/table.h"
#include "engine/request/options.h"

namespace fitmatrix {

namespace {

enum MeasuredColumn : uint8_t {
  kModel,
  kHardware,
  kQuant,
  kMetric,
  kSpeed,
  kTrust,
  kFileGib,
  kRuntime,
  kBackend,
  kCacheType,
  kFlashAttention,
  kHostBandwidth,
  kSplitMode,
  kOtherHardware,
  kMethod,
  kDraftModel,
  kDraftTokens,
  kAcceptance,
  kBaseSpeed,
  kFirstCount,  // Then one for each of kCountFields.
};

// The integer fields of v1::Options that a row may state.
constexpr const char* kCountFields[] = {
    "prompt_tokens", "output_tokens", "cached_tokens",  "concurrency",
    "device_count",  "gpu_layers",    "cpu_moe_layers", "micro_batch_tokens"};

std::vector<Column> MeasuredColumns() {
  std::vector<Column> columns = {
      {.names = {"model"}, .required = true, .text = true},
      {.names = {"hardware", "device", "gpu"}, .required = true, .text = true},
      {.names = {"quant"}, .required = true, .text = true},
      {.names = {"metric"}, .required = true},
      {.names = {"tokens_per_second"}, .required = true},
      {.names = {"trust"}},
      {.names = {"file_gib"}},
      {.names = {"runtime"}},
      {.names = {"backend"}},
      {.names = {"kv_cache_type"}},
      {.names = {"flash_attention"}},
      {.names = {"host_bandwidth_gb_per_second"}},
      {.names = {"split_mode"}},
      {.names = {"other_hardware"}, .text = true},
      {.names = {"speculation_method"}},
      {.names = {"draft_model"}, .text = true},
      {.names = {"draft_tokens"}},
      {.names = {"acceptance_rate"}},
      {.names = {"base_tokens_per_second"}}};
  for (const char* field : kCountFields) columns.push_back({.names = {field}});
  return columns;
}

// Returns the position of the cell's word among `words`.
absl::StatusOr<int> ReadWord(const Table& table, const Table::Row& row,
                             int column,
                             std::initializer_list<absl::string_view> words) {
  const auto* found = std::ranges::find_if(words, [&](absl::string_view word) {
    return absl::EqualsIgnoreCase(word, row.cells[column]);
  });
  if (found != words.end()) return static_cast<int>(found - words.begin());
  return table.Error(
      row, column, absl::StrCat("must be one of ", absl::StrJoin(words, ", ")));
}

absl::Status ReadMeasuredOptions(const Table& table, const Table::Row& row,
                                 v1::Options* options) {
  options->set_runtime(row.cells[kRuntime]);
  options->set_backend(row.cells[kBackend]);
  options->set_kv_cache_type(row.cells[kCacheType]);
  if (const std::string& cell = row.cells[kFlashAttention]; !cell.empty()) {
    bool on = false;
    if (!absl::SimpleAtob(cell, &on)) {
      return table.Error(row, kFlashAttention, "must be true or false");
    }
    options->set_flash_attention(on);
  }
  int column = kFirstCount;
  for (const char* name : kCountFields) {
    ASSIGN_OR_RETURN(const std::optional<int64_t> count,
                     table.Integer(row, column++, 0, MaxContextTokens()));
    if (!count.has_value()) continue;
    v1::Options::GetReflection()->SetInt32(
        options, v1::Options::descriptor()->FindFieldByName(name),
        static_cast<int32_t>(*count));
  }
  ASSIGN_OR_RETURN(const std::optional<double> bandwidth,
                   table.Number(row, kHostBandwidth, Unit::kGbPerSecond));
  options->set_host_bandwidth_gb_per_second(bandwidth.value_or(0));
  if (absl::EqualsIgnoreCase(row.cells[kSplitMode], "tensor"))
    options->mutable_parallel()->set_tensor(options->device_count());
  // It ran as it was placed, so its host had the memory.
  constexpr double kAmpleHostGib = 16384;
  if (options->has_gpu_layers() || options->has_cpu_moe_layers())
    options->set_host_memory_gib(kAmpleHostGib);
  return absl::OkStatus();
}

// Turns a decode row that speculates into a measurement of its gain.
absl::Status ReadSpeculation(const Table& table, const Table::Row& row,
                             Measurement& measurement) {
  ASSIGN_OR_RETURN(const std::optional<int64_t> tokens,
                   table.Integer(row, kDraftTokens, 1, MaxContextTokens()));
  ASSIGN_OR_RETURN(const std::optional<double> acceptance,
                   table.Number(row, kAcceptance));
  ASSIGN_OR_RETURN(const std::optional<double> base,
                   table.Number(row, kBaseSpeed));
  if (measurement.metric != Metric::kDecode || !tokens.has_value() ||
      acceptance.value_or(0) <= 0 || base.value_or(0) < 1e-3) {
    return table.Error(row, kMethod,
                       "needs a decode row with draft_tokens, acceptance_rate "
                       "and base_tokens_per_second");
  }
  v1::Speculation& speculation =
      *measurement.request.mutable_options()->mutable_speculation();
  speculation.set_method(row.cells[kMethod]);
  speculation.set_draft_model(row.cells[kDraftModel]);
  speculation.set_draft_tokens(static_cast<int32_t>(*tokens));
  speculation.set_acceptance_rate(acceptance.value_or(0));
  measurement.metric = Metric::kGain;
  measurement.value /= base.value_or(1);
  return absl::OkStatus();
}

absl::StatusOr<Measurement> ReadMeasurement(const Table& table,
                                            const Table::Row& row) {
  Measurement measurement;
  ASSIGN_OR_RETURN(const int metric,
                   ReadWord(table, row, kMetric, {"decode", "prefill"}));
  measurement.metric = static_cast<Metric>(metric);
  if (!row.cells[kTrust].empty()) {
    ASSIGN_OR_RETURN(const int trust,
                     ReadWord(table, row, kTrust, {"A", "old", "B"}));
    measurement.trust = static_cast<Trust>(trust);
  }
  ASSIGN_OR_RETURN(const std::optional<double> speed,
                   table.Number(row, kSpeed));
  measurement.value = speed.value_or(0);
  if (measurement.value < 1e-3 || measurement.value > 1e8) {
    return table.Error(row, kSpeed, "must be from 0.001 to 100000000");
  }

  v1::EvaluateRequest& request = measurement.request;
  if (row.cells[kQuant].empty())
    return table.Error(row, kQuant, "name a quant");
  request.set_model(row.cells[kModel]);
  request.set_hardware(
      row.cells[row.cells[kOtherHardware].empty() ? kHardware
                                                  : kOtherHardware]);
  request.set_quant(row.cells[kQuant]);
  ASSIGN_OR_RETURN(const std::optional<double> file_gib,
                   table.Number(row, kFileGib, Unit::kGib));
  request.set_file_gib(file_gib.value_or(0));
  v1::Options& options = *request.mutable_options();
  RETURN_IF_ERROR(ReadMeasuredOptions(table, row, &options));
  // The count that the speed is a mean over cannot be guessed.
  const bool is_decode = measurement.metric == Metric::kDecode;
  if ((is_decode ? options.output_tokens() : options.prompt_tokens()) == 0) {
    return table.Error(row, kMetric,
                       is_decode ? "a decode row needs output_tokens"
                                 : "a prefill row needs prompt_tokens");
  }
  options.set_cached_tokens(options.cached_tokens());
  options.set_prompt_tokens(std::max(1, options.prompt_tokens()));
  options.set_output_tokens(std::max(1, options.output_tokens()));
  options.set_context_tokens(options.cached_tokens() + options.prompt_tokens() +
                             options.output_tokens());
  if (!row.cells[kMethod].empty())
    RETURN_IF_ERROR(ReadSpeculation(table, row, measurement));
  return measurement;
}

}  // namespace

absl::StatusOr<std::vector<Measurement>> ParseSpeedTable(
    absl::string_view text, std::vector<std::string>& notes) {
  ASSIGN_OR_RETURN(const Table table, Table::Parse(text, MeasuredColumns()));
  if (const auto note = table.IgnoredColumnsNote()) notes.push_back(*note);
  std::vector<Measurement> measurements;
  for (const Table::Row& row : table.rows()) {
    ASSIGN_OR_RETURN(measurements.emplace_back(), ReadMeasurement(table, row));
    measurements.back().origin = absl::StrCat("line ", row.line);
  }
  return measurements;
}

}  // namespace fitmatrix
