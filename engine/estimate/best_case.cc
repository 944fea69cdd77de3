#include "engine/estimate/best_case.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "catalog/base/units.h"
#include "engine/request/token_counts.h"

namespace fitmatrix {
namespace {

// More than the rounding of sizes and of their sums can add.
constexpr double kRoomSlack = 1.0001;

// Each part from the file that has least of it.
Weights LeastWeights(const QuantFiles& quant) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  Weights least = {
      .output_bytes = kNone, .dense_bytes = kNone, .expert_bytes = kNone};
  const auto add = [&](const ModelFile& file) {
    if (!file.offered()) return;
    for (const auto part : {&Weights::output_bytes, &Weights::dense_bytes,
                            &Weights::expert_bytes})
      least.*part = std::min(least.*part, file.weights.*part);
  };
  for (const ModelFile& file : quant.files) add(file);
  add(quant.ollama_file);
  return least.dense_bytes < kNone ? least : Weights();
}

double HostRoomGib(const Cell& cell, const Machine& machine) {
  if (!machine.largest->has_dedicated_memory()) return 0;
  return kRoomSlack *
         machine.spare_host_gib.value_or(cell.assumed_host_memory_gib());
}

// At the host's peak bandwidth. Where nothing can be offloaded, it is too slow
// for any bound to choose.
float SecondsPerHostByte(const Cell& cell, const Machine& machine) {
  if (!machine.largest->has_dedicated_memory()) return 1;
  return Narrow(
      1 / (kGiga * KnownOr(machine.entry->host().bandwidth_gb_per_second(),
                           cell.assumed_host_gb_per_second())));
}

}  // namespace

LeastWork DescribeLeastWork(const PreparedCatalog& catalog, const Cell& cell) {
  const v1::Options& options = cell.options;
  const QuantFiles& quant = cell.model->quants[cell.quant];
  LeastWork work = {.loaded_gib = quant.least_loaded_gib,
                    .user_count = Narrow(options.concurrency())};
  // Under traffic the speeds are those of a queue, which has its own terms.
  if (options.has_traffic()) return work;

  const Dimensions& dimensions = cell.model->dimensions;
  const Weights weights = LeastWeights(quant);
  const double used = dimensions.used_expert_share;
  work.dense_bytes = Narrow(weights.dense_bytes);
  work.output_bytes = Narrow(weights.output_bytes);
  work.expert_bytes = Narrow(used * weights.expert_bytes);
  work.sublayer_count = Narrow(dimensions.sublayer_count);
  work.layer_count = Narrow(dimensions.layer_count);
  const bool has_experts =
      dimensions.expert_layer_count > 0 || weights.expert_bytes > 0;
  work.read_bytes_per_moved_gib =
      Narrow(kBytesPerGib * (has_experts ? used : 1));
  // As if every drafted token were accepted.
  work.steps_per_token = 1 / Narrow(1 + options.speculation().draft_tokens());

  const double prompts = (options.concurrency() + 1) / 2.0;
  const double tokens =
      prompts * ResolveTokenCounts(options,
                                   catalog.contents().workloads(cell.workload),
                                   cell.model->entry->max_context_tokens())
                    .prompt;
  work.dense_flops = Narrow(2 * tokens * dimensions.dense_parameter_count);
  work.expert_flops =
      Narrow(2 * tokens * used * dimensions.expert_parameter_count);
  work.activation_count = Narrow(tokens * dimensions.total_activation_count);
  work.launch_count = Narrow(
      prompts * (dimensions.sublayer_count + dimensions.expert_layer_count));
  return work;
}

LeastCosts DescribeLeastCosts(const Cell& cell, const PreparedMachine& machine,
                              int32_t asked_count, const DeviceTerms& terms) {
  const DecodeCosts& decode = terms.decode;
  const PrefillCosts& prefill = terms.prefill;
  const float share = 1 / Narrow(machine.DeviceCount(asked_count));
  // Slices and stages between them gain no more than the count of devices.
  const float prompt_share = share / Max(1, prefill.pipeline_efficiency);
  return {
      .device_gib = Narrow(kRoomSlack * machine.UsableGib(asked_count)),
      .host_gib = Narrow(HostRoomGib(cell, machine)),
      .seconds_per_weight_byte = share * decode.seconds_per_weight_byte,
      .seconds_per_expert_byte =
          share * decode.seconds_per_weight_byte * decode.expert_read_ratio,
      .seconds_per_sublayer = decode.seconds_per_sublayer,
      .seconds_per_step = decode.seconds_per_step,
      .seconds_per_host_byte =
          SecondsPerHostByte(cell, machine) * decode.host_read_ratio,
      .seconds_per_host_layer = decode.seconds_per_host_layer,
      .seconds_per_dense_flop =
          prompt_share *
          Min(prefill.seconds_per_dense_flop, prefill.seconds_per_wide_flop),
      .seconds_per_expert_flop = prompt_share * prefill.seconds_per_expert_flop,
      .seconds_per_activation = prompt_share * prefill.seconds_per_activation,
      .seconds_per_launch = prompt_share * prefill.seconds_per_launch};
}

// The terms of unlike devices are means of their own, and so no less than the
// least of those.
LeastCosts DescribeLeastCosts(const Cell& cell, const PreparedMachine& machine,
                              int32_t asked_count) {
  const double share = 1.0 / machine.DeviceCount(asked_count);
  const LeastCosts room = {
      .device_gib = Narrow(kRoomSlack * machine.UsableGib(asked_count)),
      .host_gib = Narrow(HostRoomGib(cell, machine))};
  const float host_byte_s = SecondsPerHostByte(cell, machine);
  std::optional<LeastCosts> least;
  for (size_t i = 0; i < machine.groups.size(); ++i) {
    const PreparedHardware& device = machine.hardware(i);
    for (const DeviceRuntime& runtime : device.runtimes) {
      const SpeedConstants& k = runtime.profile->constants;
      const double byte_s =
          share / (device.rates.bytes_per_second * k.bandwidth_efficiency);
      LeastCosts own = room;
      own.seconds_per_weight_byte = Narrow(byte_s);
      own.seconds_per_expert_byte = Narrow(
          byte_s * k.expert_read_ratio * std::min(1.0, k.bfloat_expert_ratio));
      own.seconds_per_sublayer = MicrosecondsToSeconds(
          k.sublayer_us * runtime.slowdown *
          std::min({1.0, k.fp8_launch_ratio, k.fp4_launch_ratio}));
      own.seconds_per_step = MicrosecondsToSeconds(k.token_us);
      own.seconds_per_host_byte =
          Narrow(host_byte_s / k.host_bandwidth_efficiency);
      own.seconds_per_host_layer = MicrosecondsToSeconds(k.host_layer_us);
      least = least.has_value() ? LesserCosts(*least, own) : own;
    }
  }
  return least.value_or(room);
}

LeastCosts LesserCosts(const LeastCosts& a, const LeastCosts& b) {
  using Fields = std::array<float, sizeof(LeastCosts) / sizeof(float)>;
  auto fields = std::bit_cast<Fields>(a);
  const auto others = std::bit_cast<Fields>(b);
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = Min(fields[i], others[i]);
  auto lesser = std::bit_cast<LeastCosts>(fields);
  lesser.device_gib = Max(a.device_gib, b.device_gib);
  lesser.host_gib = Max(a.host_gib, b.host_gib);
  return lesser;
}

}  // namespace fitmatrix
