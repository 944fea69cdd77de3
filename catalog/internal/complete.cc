#include "catalog/internal/complete.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/base/status.h"
#include "catalog/internal/entry_names.h"
#include "catalog/internal/field_limits.h"
#include "catalog/internal/references.h"
#include "catalog/quality_prior.h"

namespace fitmatrix {
namespace {

absl::Status CheckAtMost(absl::string_view path, int64_t value,
                         absl::string_view bound_name, int64_t bound) {
  if (value <= bound) return absl::OkStatus();
  return BadField(
      path, absl::StrCat(value, " is more than ", bound_name, ", ", bound));
}

absl::Status CheckGiven(absl::string_view path, int value,
                        absl::string_view where) {
  if (value > 0) return absl::OkStatus();
  return BadField(path, absl::StrCat("is required ", where));
}

bool IsExtraCacheKind(v1::AttentionKind kind) {
  return kind == v1::ATTENTION_KIND_COMPRESSED ||
         kind == v1::ATTENTION_KIND_INDEXER;
}

absl::Status CheckAttentionGroup(const v1::Attention& group, int layer_count) {
  RETURN_IF_ERROR(CheckAtMost("layer_count", group.layer_count(),
                              "the layout's", layer_count));
  RETURN_IF_ERROR(CheckAtMost("shared_cache_layer_count",
                              group.shared_cache_layer_count(), "layer_count",
                              group.layer_count()));
  if (IsExtraCacheKind(group.kind())) return absl::OkStatus();
  constexpr absl::string_view kWhere = "for this kind of attention";
  RETURN_IF_ERROR(CheckGiven("head_count", group.head_count(), kWhere));
  RETURN_IF_ERROR(CheckGiven("kv_head_count", group.kv_head_count(), kWhere));
  RETURN_IF_ERROR(CheckGiven("value_size", group.value_size(), kWhere));
  if (group.kind() != v1::ATTENTION_KIND_FULL) {
    RETURN_IF_ERROR(CheckGiven("window_tokens", group.window_tokens(), kWhere));
  }
  RETURN_IF_ERROR(CheckAtMost("latent.rope_size", group.latent().rope_size(),
                              "key_size", group.key_size()));
  return CheckAtMost("kv_head_count", group.kv_head_count(), "head_count",
                     group.head_count());
}

absl::Status CheckRecurrentLayers(const v1::Recurrent& recurrent,
                                  int layer_count) {
  constexpr absl::string_view kWhere = "for this kind of layer";
  const bool convolution_only =
      recurrent.kind() == v1::RECURRENT_KIND_SHORT_CONVOLUTION;
  if (!convolution_only) {
    RETURN_IF_ERROR(CheckGiven("layout.recurrent.inner_size",
                               recurrent.inner_size(), kWhere));
    RETURN_IF_ERROR(CheckGiven("layout.recurrent.state_size",
                               recurrent.state_size(), kWhere));
  }
  if (convolution_only || recurrent.convolution_channel_count() > 0) {
    RETURN_IF_ERROR(CheckGiven("layout.recurrent.convolution_kernel",
                               recurrent.convolution_kernel(), kWhere));
  }
  return CheckAtMost("layout.recurrent.layer_count", recurrent.layer_count(),
                     "the layout's", layer_count);
}

absl::Status CheckFeedForwardLayers(const v1::Layout& layout) {
  const v1::Experts& experts = layout.experts();
  if (layout.feed_forward_layer_count() > 0) {
    RETURN_IF_ERROR(CheckGiven("layout.feed_forward_size",
                               layout.feed_forward_size(),
                               "with feed_forward_layer_count"));
  } else if (layout.feed_forward_size() > 0 && !layout.has_experts()) {
    return BadField("layout.feed_forward_layer_count",
                    "is required with feed_forward_size");
  }
  RETURN_IF_ERROR(CheckAtMost("layout.feed_forward_layer_count",
                              layout.feed_forward_layer_count(), "layer_count",
                              layout.layer_count()));
  RETURN_IF_ERROR(
      CheckAtMost("layout.experts.layer_count", experts.layer_count(),
                  "the layers after the leading dense ones",
                  layout.layer_count() - experts.leading_dense_layer_count()));
  return CheckAtMost("layout.experts.used_expert_count",
                     experts.used_expert_count(), "expert_count",
                     experts.expert_count());
}

absl::Status CompleteLayout(v1::Layout& layout) {
  int attention_layers = 0;
  for (int i = 0; i < layout.attention_size(); ++i) {
    v1::Attention& group = *layout.mutable_attention(i);
    if (group.kind() == v1::ATTENTION_KIND_UNSPECIFIED) {
      group.set_kind(v1::ATTENTION_KIND_FULL);
    }
    const absl::Status status =
        CheckAttentionGroup(group, layout.layer_count());
    if (!status.ok()) {
      return Within(absl::StrCat("layout.attention[", i, "]"), status);
    }
    if (!IsExtraCacheKind(group.kind()))
      attention_layers += group.layer_count();
  }
  if (attention_layers > layout.layer_count()) {
    return BadField("layout.attention",
                    absl::StrCat("covers ", attention_layers,
                                 " layers of only ", layout.layer_count()));
  }
  if (layout.has_recurrent()) {
    RETURN_IF_ERROR(
        CheckRecurrentLayers(layout.recurrent(), layout.layer_count()));
  } else {
    RETURN_IF_ERROR(CheckGiven("layout.attention", attention_layers,
                               "unless there are recurrent layers"));
  }
  return CheckFeedForwardLayers(layout);
}

double MatricesInNetwork(const v1::Layout& layout) {
  return layout.ungated_feed_forward() ? 2 : 3;
}

double ParametersInRoutedExperts(const v1::Layout& layout) {
  const v1::Experts& experts = layout.experts();
  return MatricesInNetwork(layout) * experts.layer_count() *
         experts.expert_count() * experts.feed_forward_size() *
         (experts.latent_size() > 0 ? experts.latent_size()
                                    : layout.hidden_size());
}

absl::Status CheckLayoutAgainstSize(const v1::Model& model) {
  const v1::Layout& layout = model.layout();
  const double hidden = layout.hidden_size();
  const double exact =
      hidden * layout.vocab_size() * (layout.tied_embeddings() ? 1 : 2) +
      ParametersInRoutedExperts(layout) +
      static_cast<double>(layout.lookup_parameter_count());
  // The dense width is that of the widest layer, so it may overstate.
  constexpr double kLeastDenseShare = 0.5;
  const double dense = MatricesInNetwork(layout) * hidden *
                       layout.feed_forward_size() *
                       layout.feed_forward_layer_count();
  if (exact + kLeastDenseShare * dense <=
      static_cast<double>(model.parameter_count())) {
    return absl::OkStatus();
  }
  return BadField("parameter_count",
                  absl::StrFormat("%d is less than the %.0f that the layout's "
                                  "embeddings, networks and experts hold",
                                  model.parameter_count(), exact + dense));
}

absl::Status CheckWeightsFileSizes(const v1::Model& model) {
  const v1::WeightsFile& file = model.weights_file();
  const double bits = 8 * static_cast<double>(file.total_bytes()) /
                      static_cast<double>(model.parameter_count());
  // A checkpoint's config gives its quant and no sizes.
  if (file.total_bytes() > 0 && (bits < 0.5 || bits > 128)) {
    return BadField("weights_file.total_bytes",
                    absl::StrFormat("comes to %.3g bits a parameter", bits));
  }
  const int64_t parts = file.embedding_bytes() + file.output_bytes() +
                        file.expert_bytes() + file.lookup_bytes() +
                        file.draft_bytes();
  if (parts <= file.total_bytes()) return absl::OkStatus();
  return BadField("weights_file.total_bytes",
                  absl::StrCat("is less than the sum of its parts, ", parts));
}

absl::Status CheckModelQuants(const v1::CatalogFile& rules,
                              const v1::Model& model) {
  if (!model.native_quant().empty()) {
    RETURN_IF_ERROR(
        CheckReference("native_quant", model.native_quant(), rules.quants()));
  }
  if (!model.local_path().empty() && model.local_path().front() != '/') {
    return BadField("local_path", "must be an absolute path");
  }
  if (model.has_weights_file()) {
    RETURN_IF_ERROR(CheckReference(
        "weights_file.quant", model.weights_file().quant(), rules.quants()));
    RETURN_IF_ERROR(CheckWeightsFileSizes(model));
  }
  for (const v1::Artifact& artifact : model.artifacts()) {
    for (const std::string& quant : artifact.quants()) {
      RETURN_IF_ERROR(
          CheckReference("artifacts.quants", quant, rules.quants()));
    }
    for (const std::string& quant : artifact.split_quants()) {
      RETURN_IF_ERROR(
          CheckReference("artifacts.split_quants", quant, artifact.quants()));
    }
    for (const auto& size : InKeyOrder(artifact.file_gib())) {
      RETURN_IF_ERROR(
          CheckReference("artifacts.file_gib", size.first, artifact.quants()));
    }
    for (const auto& label : InKeyOrder(artifact.labels())) {
      RETURN_IF_ERROR(
          CheckReference("artifacts.labels", label.first, artifact.quants()));
    }
  }
  return absl::OkStatus();
}

int64_t DefaultActiveParameters(const v1::Model& model) {
  const v1::Layout& layout = model.layout();
  int64_t idle = layout.lookup_parameter_count();
  if (layout.has_experts()) {
    const v1::Experts& experts = layout.experts();
    idle += std::llround(ParametersInRoutedExperts(layout) /
                         experts.expert_count()) *
            (experts.expert_count() - experts.used_expert_count());
  }
  return model.parameter_count() - idle;
}

template <typename Entry>
absl::Status CompleteIdAndName(Entry& entry, const std::string& default_name) {
  if (entry.name().empty()) {
    entry.set_name(entry.id().empty() ? default_name : entry.id());
  }
  if (entry.id().empty()) entry.set_id(IdFromName(entry.name()));
  return CheckSlug(entry.id());
}

}  // namespace

absl::Status CompleteModel(const v1::CatalogFile& rules, v1::Model& model) {
  RETURN_IF_ERROR(CheckFieldLimits(model));
  RETURN_IF_ERROR(CompleteIdAndName(
      model,
      absl::StrCat("Custom ",
                   static_cast<double>(model.parameter_count()) / 1e9, "B")));
  RETURN_IF_ERROR(CheckAtMost("active_parameter_count",
                              model.active_parameter_count(), "parameter_count",
                              model.parameter_count()));
  RETURN_IF_ERROR(CheckAtMost("stated_active_parameter_count",
                              model.stated_active_parameter_count(),
                              "parameter_count", model.parameter_count()));
  if (model.has_layout()) {
    RETURN_IF_ERROR(CompleteLayout(*model.mutable_layout()));
    RETURN_IF_ERROR(CheckLayoutAgainstSize(model));
  }
  RETURN_IF_ERROR(CheckModelQuants(rules, model));

  if (model.family().empty()) model.set_family(model.id());
  if (model.active_parameter_count() == 0) {
    model.set_active_parameter_count(DefaultActiveParameters(model));
  }
  v1::Quality& quality = *model.mutable_quality();
  if (quality.index() == 0) {
    quality.set_index(EstimateQualityIndex(rules.quality_prior(), model));
    quality.set_estimated(true);
  }
  if (quality.coding_index() == 0) quality.set_coding_index(quality.index());
  return absl::OkStatus();
}

absl::Status CompleteHardware(const v1::CatalogFile& rules,
                              v1::Hardware& hardware) {
  RETURN_IF_ERROR(CheckFieldLimits(hardware));
  RETURN_IF_ERROR(CompleteIdAndName(
      hardware, absl::StrCat("Custom ", hardware.memory_gib(), "GB ",
                             hardware.bandwidth_gb_per_second(), "GB/s")));
  // A few makers' marketed figures are a little under what the driver reports.
  if (hardware.reported_memory_gib() > 1.1 * hardware.memory_gib()) {
    return BadField(
        "reported_memory_gib",
        absl::StrCat(hardware.reported_memory_gib(),
                     " is more than memory_gib, ", hardware.memory_gib()));
  }
  for (const v1::Architecture& known : rules.architectures()) {
    if (absl::EqualsIgnoreCase(known.id(), hardware.architecture())) {
      hardware.set_architecture(known.id());
      if (hardware.vendor().empty()) hardware.set_vendor(known.vendor());
    }
    if (absl::EqualsIgnoreCase(known.vendor(), hardware.vendor())) {
      hardware.set_vendor(known.vendor());
    }
  }
  if (hardware.architecture().empty()) return absl::OkStatus();
  return CheckReference("architecture", hardware.architecture(),
                        rules.architectures());
}

}  // namespace fitmatrix
