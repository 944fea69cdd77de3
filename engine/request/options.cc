#include "engine/request/options.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "catalog/base/fields.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/speculation_methods.h"
#include "engine/request/token_counts.h"

namespace fitmatrix {
namespace {

int32_t MaxOfOption(int field_number) {
  return static_cast<int32_t>(
      SpecOf(*v1::Options::descriptor()->FindFieldByNumber(field_number))
          .max());
}

// As DiscardUnknownFields(), which tests every field by reflection and so takes
// half as long as evaluating a cell.
void DiscardUnknownOptions(v1::Options& options) {
  using ::google::protobuf::FieldDescriptor;
  static const auto* const nested = [] {
    auto* fields = new std::vector<const FieldDescriptor*>;
    for (int i = 0; i < v1::Options::descriptor()->field_count(); ++i) {
      const FieldDescriptor* field = v1::Options::descriptor()->field(i);
      if (field->message_type() != nullptr) fields->push_back(field);
    }
    return fields;
  }();
  const google::protobuf::Reflection& read = *v1::Options::GetReflection();
  if (!read.GetUnknownFields(options).empty() ||
      std::ranges::any_of(*nested, [&](const FieldDescriptor* field) {
        return field->is_repeated() || read.HasField(options, field);
      })) {
    options.DiscardUnknownFields();
  }
}

absl::StatusOr<int> FindChoice(absl::string_view field, absl::string_view name,
                               const std::vector<std::string>& choices) {
  for (size_t i = 0; i < choices.size(); ++i) {
    if (absl::EqualsIgnoreCase(choices[i], absl::StripAsciiWhitespace(name))) {
      return static_cast<int>(i);
    }
  }
  return BadField(field, absl::StrCat(Quoted(name), " is not one of ",
                                      absl::StrJoin(choices, ", ")));
}

absl::Status LookUpOptionNames(const PreparedCatalog& catalog,
                               const v1::Options& options, Cell* cell) {
  if (!options.runtime().empty()) {
    ASSIGN_OR_RETURN(cell->runtime,
                     FindNamed(catalog.source(), EntryKind::kRuntime,
                               "options.runtime", options.runtime()));
  }
  if (!options.backend().empty()) {
    ASSIGN_OR_RETURN(cell->backend,
                     FindChoice("options.backend", options.backend(),
                                catalog.runtimes().backends));
  }
  if (!options.kv_cache_type().empty()) {
    std::vector<std::string> ids;
    for (const v1::CacheType& type : catalog.contents().cache_types()) {
      ids.push_back(type.id());
    }
    ASSIGN_OR_RETURN(
        cell->cache_type,
        FindChoice("options.kv_cache_type", options.kv_cache_type(), ids));
  }
  cell->options.clear_runtime();
  cell->options.clear_backend();
  cell->options.clear_kv_cache_type();
  return absl::OkStatus();
}

// Fills in all but the acceptance rate, whose default an answer has to flag.
absl::Status CompleteSpeculation(const PreparedCatalog& catalog, Cell* cell) {
  if (!cell->options.has_speculation()) return absl::OkStatus();
  v1::Speculation& speculation = *cell->options.mutable_speculation();
  const std::vector<std::string> methods(kSpeculationMethods.begin(),
                                         kSpeculationMethods.end());
  const bool has_model = !speculation.draft_model().empty();
  int method = has_model ? 1 : 0;
  if (!speculation.method().empty()) {
    ASSIGN_OR_RETURN(method, FindChoice("options.speculation.method",
                                        speculation.method(), methods));
  }
  speculation.set_method(methods[method]);
  constexpr absl::string_view kField = "options.speculation.draft_model";
  if (has_model != (speculation.method() == "draft")) {
    return BadField(kField,
                    has_model ? "mtp uses the model's own layers; leave it out"
                              : "name a small model with the same vocabulary");
  }
  if (has_model) {
    ASSIGN_OR_RETURN(const int model,
                     FindNamed(catalog.source(), EntryKind::kModel, kField,
                               speculation.draft_model()));
    cell->draft_model = &catalog.model(model);
    speculation.set_draft_model(cell->draft_model->entry->id());
  }
  if (speculation.draft_tokens() == 0)
    speculation.set_draft_tokens(catalog.contents().typical().draft_tokens());
  return absl::OkStatus();
}

absl::Status CheckTokenCounts(const v1::Options& options) {
  if (options.prompt_tokens() > 0 &&
      options.prompt_tokens() < ImageTokens(options)) {
    return BadField(
        "options.prompt_tokens",
        absl::StrCat("it includes the images, which take ",
                     ImageTokens(options),
                     "; raise it, or lower image_count or image_tokens"));
  }
  const int32_t context = options.context_tokens() > 0
                              ? options.context_tokens()
                              : MaxContextTokens();
  if (const int32_t least = LeastContext(options); least > context) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "options.context_tokens: %d cannot hold the %d that cached_tokens, "
        "prompt_tokens and output_tokens need%s; raise it or lower them",
        context, least, options.image_count() > 0 ? ", with the images" : ""));
  }
  return absl::OkStatus();
}

// A plan that is given alone says how many devices there are.
absl::Status CountPlannedDevices(const v1::Options& options, Cell* cell) {
  const v1::ParallelPlan& plan = options.parallel();
  const int32_t stage =
      std::max(1, plan.tensor()) * std::max(1, plan.attention_data());
  const bool stage_is_open = plan.tensor() == 0 && stage == 1;
  const int32_t count = (stage_is_open ? std::max(1, plan.expert()) : stage) *
                        std::max(1, plan.pipeline());
  if (count > MaxDeviceCount()) {
    return BadField("options.parallel",
                    absl::StrCat("it takes ", count, " devices; the limit is ",
                                 MaxDeviceCount()));
  }
  if (options.device_count() % count != 0) {
    return BadField(
        "options.parallel",
        absl::StrCat("its ", count, " devices do not divide a device_count of ",
                     options.device_count(), "; leave one of them out"));
  }
  if (options.device_count() == 0) cell->options.set_device_count(count);
  return absl::OkStatus();
}

}  // namespace

int32_t MaxContextTokens() {
  static const int32_t max =
      MaxOfOption(v1::Options::kContextTokensFieldNumber);
  return max;
}

int32_t MaxConcurrency() {
  static const int32_t max = MaxOfOption(v1::Options::kConcurrencyFieldNumber);
  return max;
}

int32_t MaxDeviceCount() {
  static const int32_t max = MaxOfOption(v1::Options::kDeviceCountFieldNumber);
  return max;
}

absl::StatusOr<Cell> CellWithOptions(const PreparedCatalog& catalog,
                                     const v1::Options& options) {
  RETURN_IF_ERROR(CheckFields(options, "options."));
  // A newer client's fields would be echoed as if they had been understood.
  Cell cell;
  cell.options.MergeFrom(options);
  DiscardUnknownOptions(cell.options);
  if (options.image_count() > 0 && options.image_tokens() == 0)
    cell.options.set_image_tokens(catalog.contents().typical().image_tokens());
  RETURN_IF_ERROR(CheckTokenCounts(cell.options));
  RETURN_IF_ERROR(LookUpOptionNames(catalog, options, &cell));
  RETURN_IF_ERROR(CompleteSpeculation(catalog, &cell));
  RETURN_IF_ERROR(CountPlannedDevices(options, &cell));
  return cell;
}

absl::Status CheckDeviceCount(absl::string_view field, int32_t count,
                              const Machine& machine) {
  if (count == 0 || machine.DeviceCount(count) == count)
    return absl::OkStatus();
  return BadField(
      field, absl::StrCat(count, " contradicts the ",
                          PluralText(machine.own_device_count, "device"),
                          " of ", Quoted(machine.name()), "; leave it out"));
}

void WriteOptions(const PreparedCatalog& catalog, const Cell& cell,
                  v1::Options* options) {
  *options = cell.options;
  if (cell.runtime.has_value()) {
    options->set_runtime(catalog.contents().runtimes(*cell.runtime).id());
  }
  if (cell.backend.has_value()) {
    options->set_backend(catalog.runtimes().backends[*cell.backend]);
  }
  options->set_kv_cache_type(
      catalog.contents().cache_types(cell.cache_type).id());
}

std::vector<std::string> ChangedFields(const PreparedCatalog& catalog,
                                       const Cell& from, const Cell& to) {
  std::vector<std::string> fields;
  if (from.machine != to.machine) fields.emplace_back("machine");
  if (from.quant != to.quant) fields.emplace_back("quant");
  if (from.file_gib != to.file_gib) fields.emplace_back("file_gib");
  v1::Options before;
  v1::Options after;
  WriteOptions(catalog, from, &before);
  WriteOptions(catalog, to, &after);
  for (const std::string& name : DifferingFields(before, after)) {
    fields.push_back("options." + name);
  }
  return fields;
}

absl::StatusOr<int> FindNamed(const Catalog& catalog, EntryKind kind,
                              absl::string_view field, absl::string_view name) {
  absl::StatusOr<int> index = catalog.Find(kind, name);
  if (!index.ok()) return InField(field, index.status());
  return index;
}

}  // namespace fitmatrix
