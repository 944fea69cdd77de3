#include "catalog/internal/field_limits.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/machine.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "google/protobuf/descriptor.h"

namespace fitmatrix {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Zero, like an empty text or list, means unset, and is allowed unless the
// field is required. The range is for every other value; its positive floor is
// what lets the engine divide.
struct FieldLimit {
  absl::string_view suffix;  // Of the field's full name.
  bool required = false;
  double min = 1e-9;
  double max = 1e9;
  size_t max_bytes = 256;
  int max_items = 64;
};

constexpr bool kNeeded = true;
constexpr bool kOptional = false;
constexpr double kMostLayers = 1024;
constexpr double kMostWidth = 1 << 20;
constexpr double kMostTokens = 1 << 27;
constexpr double kMostParameters = 1e14;

// The first limit that matches applies.
constexpr FieldLimit kFieldLimits[] = {
    {".Model.parameter_count", kNeeded, 1e5, kMostParameters},
    {"active_parameter_count", kOptional, 1e4, kMostParameters},
    {"parameter_count", kOptional, 1, kMostParameters},
    {".Model.native_unquantized_bits", kOptional, 2, 32},
    {.suffix = ".Model.local_path", .max_bytes = 4096},
    {".Layout.layer_count", kNeeded, 1, kMostLayers},
    {".Layout.hidden_size", kNeeded, 1, kMostWidth},
    {".Layout.vocab_size", kNeeded, 1, 1 << 24},
    {.suffix = ".Layout.attention", .max_items = 16},
    {".Attention.layer_count", kNeeded, 1, kMostLayers},
    {".Attention.key_size", kNeeded, 1, 1 << 16},
    {".Attention.value_size", kOptional, 1, 1 << 16},
    {"head_count", kOptional, 1, 4096},
    {".Latent.kv_rank", kNeeded, 1, kMostWidth},
    {".Latent.query_rank", kOptional, 1, kMostWidth},
    {".Recurrent.kind", kNeeded},
    {".Recurrent.layer_count", kNeeded, 1, kMostLayers},
    {".Recurrent.convolution_kernel", kOptional, 1, 1024},
    {".Recurrent.convolution_channel_count", kOptional, 1, kMostWidth},
    {".Experts.layer_count", kNeeded, 1, kMostLayers},
    {".Experts.expert_count", kNeeded, 1, 1 << 16},
    {".Experts.used_expert_count", kNeeded, 1, 1 << 16},
    {".Experts.feed_forward_size", kNeeded, 1, kMostWidth},
    {".Quality.index", kNeeded, 0.01, 100},
    {".Artifact.kind", kNeeded},
    {".Artifact.location", kNeeded},
    {".WeightsFile.quant", kNeeded},
    {".WeightsFile.total_bytes", kOptional, 1, 1e15},

    {".Hardware.memory_gib", kNeeded, 0.125, 1e5},
    {".Hardware.reported_memory_gib", kOptional, 0.125, 1e5},
    {".Hardware.bandwidth_gb_per_second", kNeeded, 0.1, 1e6},
    {".Hardware.compute_unit_count", kOptional, 1, 1e5},
    {".Hardware.pcie_generation", kOptional, 1, 8},
    {".Hardware.pcie_lane_count", kOptional, 1, 32},
    {".Hardware.power_watts", kOptional, 0.1, 1e6},
    {"devices_per_node", kOptional, 1, 1024},
    {".Hardware.interconnect_device_count", kOptional, 1, 1024},
    {.suffix = ".Machine.devices", .max_items = 16},
    {.suffix = ".Machine.labels", .max_items = kMaxMachineLabels},
    {".Machine.price", kOptional, 0.01, 1e12},
    {".Machine.price_per_hour", kOptional, 1e-4, 1e9},
    {".DeviceGroup.count", kOptional, 1, kMaxDevicesInMachine},
    {".DeviceGroup.pcie_lane_count", kOptional, 1, 32},
    {".Host.memory_gib", kOptional, 1, 1e5},
    {".Host.pcie_generation", kOptional, 1, 8},
    {".NodeRule.devices_to_buy", kOptional, 1, kMaxDevicesInMachine},
    {".NodeRule.devices_to_own", kOptional, 1, kMaxDevicesInMachine},
    {".Market.ownership_months", kOptional, 1, 1200},
    {.suffix = ".Market.host_memory_sizes_gib",
     .min = 1,
     .max = 1e5,
     .max_items = kMaxHostMemorySizes},
    {".Market.typical_host_memory_gib", kOptional, 1, 1e5},
    {".Market.typical_spare_host_gib", kOptional, 1, 1e5},
    {".Market.upgrade_gain", kOptional, 1, 100},
    {".Market.other_vendor_gain", kOptional, 1, 100},
    {".Market.added_card_speed_share", kOptional, 0.01, 1},
    {"_speed_multiple", kOptional, 1, 1000},
    {".Market.spare_memory_gib", kOptional, 0.125, 1e5},
    {".HostClass.id", kNeeded},
    {".HostClass.max_device_count", kNeeded, 1, 1024},
    {".HostClass.max_memory_gib", kNeeded, 1, 1e5},
    {".HostClass.price_usd", kNeeded, 0.01, 1e9},
    {"_usd", kOptional, 0.01, 1e9},
    {".Architecture.backends", kNeeded},
    {".Architecture.generation", kNeeded},
    {".Architecture.memory_kind", kNeeded},
    {".Architecture.fp32_flops_per_byte", kNeeded, 0.01, 1e4},
    {".Architecture.matrix_to_fp32_ratio", kNeeded, 0.01, 1e3},
    {".MemoryRule.reported_share", kNeeded, 0.01, 1},

    {".Quant.nominal_bits", kNeeded, 1, 32},
    {".Quant.tier", kNeeded},
    {".Quant.loss_per_doubling", kOptional, 0.25, 1},
    {".Quant.encodings", kNeeded},
    {".Quant.default_runtimes", kNeeded},
    {".Encoding.base_type", kNeeded},
    {".MixRule.roles", kNeeded},
    {".MixRule.type", kNeeded},
    {".format", kNeeded},
    {".bits_per_weight", kNeeded, 0.5, 64},
    {".bits_per_element", kNeeded, 0.5, 64},
    {".Runtime.hardware", kNeeded},
    {".Runtime.cache_types", kNeeded},
    {".Runtime.port", kOptional, 1, 65535},
    {".Runtime.max_concurrency", kOptional, 1, 1e9},
    {".Runtime.max_device_count", kOptional, 1, 1e9},
    {".ModelExclusion.model_types", kNeeded},
    {".ModelExclusion.reason", kNeeded},
    {".LaunchCondition.name", kNeeded},
    {".OutputParser.formats", kNeeded},
    {".ModelRule.cache_block_tokens", kOptional, 1, 1 << 16},
    {".EngineRules.cache_block_tokens", kNeeded, 1, 1 << 16},
    {".EngineRules.micro_batch_tokens", kNeeded, 1, 1 << 20},
    {".EngineRules.load_gb_per_second", kNeeded, 0.001, 1e4},
    {".ease", kOptional, 0, 1},
    {".serving_readiness", kOptional, 0, 1},
    {".HeadroomRule.share", kOptional, 0, 0.9},
    {".BatchLimits.max_running_requests", kNeeded, 1, 1 << 20},
    {".BatchLimits.micro_batch_tokens", kNeeded, 1, 1 << 20},
    {"_copies", kOptional, 1, 1000},
    {"_padding", kOptional, 1, 1 << 16},
    {".KernelSlowdown.factor", kNeeded, 0.01, 100},
    {".SpeculationSupport.method", kNeeded},
    {".TypicalValues.draft_tokens", kNeeded, 1, 64},
    {".TypicalValues.image_tokens", kNeeded, 1, 16384},
    {"_accepted_share", kNeeded, 0.01, 1},
    {".FileGibEntry.value", kNeeded, 1e-4, 1e5},

    {".Workload.context_tokens", kNeeded, 1, kMostTokens},
    {".Workload.prompt_tokens", kNeeded, 1, kMostTokens},
    {".Workload.output_tokens", kNeeded, 1, kMostTokens},
    {"_tokens_per_second", kNeeded, 0.01, 1e6},
    {"_ttft_ms", kNeeded, 1, 1e9},
    {".CapabilityNeed.capability", kNeeded},
    {".ModeWeights.mode", kNeeded},
    {".Scoring.comfortable_memory_share", kNeeded, 0.01, 0.99},
    {"_fit", kNeeded, 0.01, 1},
    {".desktop_runtime_retention", kOptional, 0.01, 1},
    {"_retention", kNeeded, 0.01, 1},
    {".retention_without", kNeeded, 0.01, 1},
    {".Scoring.grades", kNeeded},
    {".GradeBand.grade", kNeeded},
    {".GradeBand.min_score", kOptional, 0, 100},
    {".QualityPrior.assumed_year", kOptional, 1990, 2200},
    {".intercept", kOptional, -100, 100},
    {"_doubling", kOptional, -100, 100},
    {".per_year", kOptional, -100, 100},
    {".reasoning_bonus", kOptional, -100, 100},

    {.suffix = ".Calibration.profiles", .max_items = 1024},
    {.suffix = ".SpeedProfile.measured_hardware", .max_items = 20'000},
    {.suffix = ".SpeedProfile.constants", .max_items = 256},
    {".SpeedProfile.engine", kNeeded},
    {".ConstantsEntry.value", kNeeded},
    {".SpeedConstant.prior", kNeeded},
    {".Calibration.spreads", kNeeded},

    // Limits by what a name's ending says.
    {"layer_count", kOptional, 1, kMostLayers},
    {"_size", kOptional, 1, kMostWidth},
    {"_tokens", kOptional, 1, kMostTokens},
    {".tokens_per_entry", kOptional, 1, kMostWidth},
    {".selected_entry_count", kOptional, 1, kMostTokens},
    {"_bytes", kOptional, 1, 1e15},
    {"_gib", kOptional, 0, 1e5},
    {"_gb_per_second", kOptional, 0.1, 1e6},
    {"_tflops", kOptional, 0.001, 1e6},
    {"_tops", kOptional, 0.001, 1e6},
    {"_share", kOptional, 1e-6, 1},
    {"_index", kOptional, 0.01, 100},
    {"_spread", kOptional, 1, 100},
    {.suffix = ".sources", .max_bytes = 1024},
    {.suffix = ".meaning", .max_bytes = 1024},
    {.suffix = ".notes", .max_bytes = 4096},
    {""},
};

// The limit of each field of each type of message, in the fields' order.
using LimitsByType =
    absl::flat_hash_map<const Descriptor*, std::vector<const FieldLimit*>>;

void CollectFieldLimits(const Descriptor* type, LimitsByType& limits) {
  if (!limits.try_emplace(type).second) return;
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    const FieldLimit* limit = kFieldLimits;
    while (!absl::EndsWith(field->full_name(), limit->suffix)) ++limit;
    limits[type].push_back(limit);
    if (field->message_type() != nullptr) {
      CollectFieldLimits(field->message_type(), limits);
    }
  }
}

const std::vector<const FieldLimit*>& FieldLimitsOf(const Descriptor* type) {
  static const LimitsByType* const limits = [] {
    auto* all = new LimitsByType;
    CollectFieldLimits(v1::CatalogFile::descriptor(), *all);
    return all;
  }();
  return limits->at(type);
}

bool IsCatalogDate(const std::string& text) {
  if (text.size() != 4 && text.size() != 7 && text.size() != 10) return false;
  std::array<int, 3> parts = {0, text.size() > 4 ? 0 : 1,
                              text.size() > 7 ? 0 : 1};
  size_t part = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool between = i == 4 || i == 7;
    if (between ? text[i] != '-' : !absl::ascii_isdigit(text[i])) return false;
    if (between) {
      ++part;
    } else {
      parts[part] = (10 * parts[part]) + (text[i] - '0');
    }
  }
  // A day that does not exist carries over into the next month.
  const absl::CivilDay day(parts[0], parts[1], parts[2]);
  return day.month() == parts[1] && day.day() == parts[2];
}

// These return what is wrong with a value, or nothing.

std::string NumberFault(double value, const FieldLimit& limit) {
  if (value >= limit.min && value <= limit.max) return "";
  if (value == 0 && !limit.required) return "";
  return absl::StrFormat("must be from %.10g to %.10g, not %.10g", limit.min,
                         limit.max, value);
}

std::string TextFault(const std::string& text, const FieldDescriptor& field,
                      const FieldLimit& limit) {
  if (text.size() > limit.max_bytes) {
    return absl::StrCat("is longer than the limit of ", limit.max_bytes,
                        " bytes");
  }
  if (!IsUtf8(text)) return "is not valid UTF-8";
  if (absl::EndsWith(field.name(), "_date") && !IsCatalogDate(text)) {
    return absl::StrCat("must be YYYY-MM-DD, YYYY-MM or YYYY, not ",
                        Quoted(text));
  }
  return "";
}

std::string EnumFault(int value, const FieldDescriptor& field) {
  if (field.enum_type()->FindValueByNumber(value) != nullptr) return "";
  return absl::StrCat(value, " is not a value of ", field.enum_type()->name());
}

// `item` is an index into a repeated field, or -1.
std::string ScalarFault(const Message& message, const FieldDescriptor* field,
                        int item, const FieldLimit& limit) {
  const google::protobuf::Reflection& read = *message.GetReflection();
  std::string scratch;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return NumberFault(item < 0 ? read.GetInt32(message, field)
                                  : read.GetRepeatedInt32(message, field, item),
                         limit);
    case FieldDescriptor::CPPTYPE_INT64:
      return NumberFault(
          static_cast<double>(
              item < 0 ? read.GetInt64(message, field)
                       : read.GetRepeatedInt64(message, field, item)),
          limit);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return NumberFault(item < 0
                             ? read.GetDouble(message, field)
                             : read.GetRepeatedDouble(message, field, item),
                         limit);
    case FieldDescriptor::CPPTYPE_ENUM:
      return EnumFault(item < 0
                           ? read.GetEnumValue(message, field)
                           : read.GetRepeatedEnumValue(message, field, item),
                       *field);
    case FieldDescriptor::CPPTYPE_STRING:
      return TextFault(
          item < 0
              ? read.GetStringReference(message, field, &scratch)
              : read.GetRepeatedStringReference(message, field, item, &scratch),
          *field, limit);
    default:
      return "";
  }
}

// A map's entries are in another order in each run, so they go by their keys.
std::string PathOfItem(const Message& message, const FieldDescriptor* field,
                       int item) {
  if (item < 0) return field->name();
  if (!field->is_map()) return absl::StrCat(field->name(), "[", item, "]");
  const Message& entry =
      message.GetReflection()->GetRepeatedMessage(message, field, item);
  const std::string key =
      entry.GetReflection()->GetString(entry, field->message_type()->map_key());
  return absl::StrCat(field->name(), "[", Quoted(key), "]");
}

absl::Status CheckFieldValue(const Message& message,
                             const FieldDescriptor* field, int item,
                             const FieldLimit& limit) {
  const auto path = [&] { return PathOfItem(message, field, item); };
  if (field->message_type() == nullptr) {
    const std::string fault = ScalarFault(message, field, item, limit);
    return fault.empty() ? absl::OkStatus() : BadField(path(), fault);
  }
  const google::protobuf::Reflection& read = *message.GetReflection();
  absl::Status status = CheckFieldLimits(
      item < 0 ? read.GetMessage(message, field)
               : read.GetRepeatedMessage(message, field, item));
  return status.ok() ? status : Within(path(), status);
}

}  // namespace

absl::Status CheckFieldLimits(const Message& message) {
  const Descriptor* type = message.GetDescriptor();
  const google::protobuf::Reflection& read = *message.GetReflection();
  const std::vector<const FieldLimit*>& limits = FieldLimitsOf(type);
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    const FieldLimit& limit = *limits[i];
    const bool list = field->is_repeated();
    const int count = list ? read.FieldSize(message, field)
                           : static_cast<int>(read.HasField(message, field));
    if (count == 0 && limit.required) {
      return BadField(field->name(), "is required, and cannot be 0 or empty");
    }
    if (count > limit.max_items) {
      return BadField(field->name(),
                      absl::StrCat("has ", count, " items; the limit is ",
                                   limit.max_items));
    }
    absl::Status first;  // Of a map's faults, the first by its key.
    for (int item = 0; item < count; ++item) {
      absl::Status status =
          CheckFieldValue(message, field, list ? item : -1, limit);
      if (status.ok()) continue;
      if (!field->is_map()) return status;
      if (first.ok() || status.message() < first.message()) first = status;
    }
    if (!first.ok()) return first;
  }
  return absl::OkStatus();
}

}  // namespace fitmatrix
