#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "tests/catalog/built_in.h"

namespace fitmatrix {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Refusals = std::vector<std::pair<std::string, std::string>>;

absl::StatusOr<v1::Model> CompleteModelText(const std::string& text) {
  return BuiltIn().Complete(ParseText<v1::Model>(text));
}

absl::StatusOr<v1::Hardware> CompleteDeviceText(const std::string& text) {
  return BuiltIn().Complete(ParseText<v1::Hardware>(text));
}

// The built-in rules with one model and one device, which validate quickly.
v1::CatalogFile SmallContents() {
  v1::CatalogFile contents = BuiltIn().contents();
  contents.clear_models();
  contents.clear_hardware();
  contents.clear_machines();
  *contents.add_models() = ModelNamed(BuiltIn(), "kimi-k3");
  *contents.add_hardware() = DeviceNamed(BuiltIn(), "4090");
  *contents.add_machines() = ParseText<v1::Machine>(
      "id: 'pair' devices { hardware: 'rtx-4090-24gb' count: 2 } host { "
      "memory_gib: 64 }");
  return contents;
}

TEST(CompleteTest, AParameterCountIsEnough) {
  const v1::Model model =
      Unwrap(CompleteModelText("parameter_count: 9000000000"));
  EXPECT_EQ(model.id(), "custom-9b");
  EXPECT_EQ(model.family(), "custom-9b");
  EXPECT_EQ(model.active_parameter_count(), 9'000'000'000);
  EXPECT_TRUE(model.quality().estimated());
  EXPECT_FALSE(model.has_layout());
  EXPECT_THAT(Unwrap(BuiltIn().Complete(model)), EqualsProto(model));
}

TEST(CompleteTest, MemoryAndBandwidthAreEnough) {
  const v1::Hardware device = Unwrap(CompleteDeviceText(
      "name: '<script>' memory_gib: 48 bandwidth_gb_per_second: 900 "
      "architecture: 'ampere'"));
  EXPECT_EQ(device.id(), "script");
  EXPECT_EQ(device.name(), "<script>");
  EXPECT_EQ(device.architecture(), "Ampere");
  EXPECT_EQ(device.vendor(), "NVIDIA");
}

TEST(CompleteTest, QualityIsEstimatedFromThePrior) {
  v1::CatalogFile contents = SmallContents();
  *contents.mutable_quality_prior() = ParseText<v1::QualityPrior>(
      "intercept: 10 per_parameter_doubling: 3 per_active_parameter_doubling: "
      "1 "
      "per_year: 8 reasoning_bonus: 5 assumed_year: 2025 max_index: 50");
  const auto catalog = Unwrap(Catalog::Create(contents));
  const auto estimate = [&](const std::string& text) {
    return Unwrap(catalog->Complete(ParseText<v1::Model>(text)))
        .quality()
        .index();
  };
  EXPECT_EQ(estimate("parameter_count: 8000000000"), 10 + 3 * 3 + 3);
  EXPECT_EQ(estimate("parameter_count: 8000000000 release_date: '2026' "
                     "active_parameter_count: 2000000000 "
                     "capabilities: CAPABILITY_REASONING"),
            10 + 3 * 3 + 1 + 8 * 1.5 + 5);
  EXPECT_EQ(estimate("parameter_count: 8000000000 release_date: '2999'"), 50);
  EXPECT_EQ(estimate("parameter_count: 1000000"), 1);
}

TEST(CompleteTest, ABadModelNamesItsField) {
  EXPECT_THAT(CompleteModelText(""), IsRefused("parameter_count: is required"));
  EXPECT_THAT(CompleteModelText("parameter_count: 8"),
              IsRefused("parameter_count: must be from 100000"));
  for (const auto& [text, error] : Refusals{
           {"id: 'My Model'", "such as my-model"},
           {"active_parameter_count: 9000000000", "active_parameter_count: 9"},
           {"capabilities: [1, 99]", "capabilities[1]: 99 is not a value"},
           {"release_date: '2026-02-30'", "release_date: must be YYYY"},
           {"native_quant: 'Q9'", "native_quant: \"Q9\" is not one of IQ1_M"},
           {"name: '\\xff'", "name: is not valid UTF-8"},
           {absl::StrCat("name: '", std::string(257, 'x'), "'"),
            "name: is longer"},
           {"quality { index: 101 }", "quality.index"},
           {"weights_file { quant: 'Q8_0' total_bytes: 5 }",
            "bits a parameter"},
           {"artifacts { kind: 1 location: 'a/b' split_quants: 'F16' }",
            "artifacts.split_quants"},
       }) {
    EXPECT_THAT(CompleteModelText("parameter_count: 8000000000 " + text),
                IsRefused(error));
  }
}

TEST(CompleteTest, OfAMapsFaultsTheFirstByKeyIsTold) {
  for (const char* entry :
       {"labels { value: 'x' key: '", "file_gib { value: 1 key: '"}) {
    std::string text =
        "parameter_count: 8000000000 artifacts { kind: 1 location: 'a/b' ";
    for (int key = 60; key >= 10; --key)
      absl::StrAppend(&text, entry, key, "' }");
    EXPECT_THAT(CompleteModelText(text + "}"), IsRefused("\"10\" is not one"));
  }
}

TEST(CompleteTest, AnInconsistentLayoutNamesItsField) {
  const std::string heads = "head_count: 8 key_size: 64 value_size: 64 ";
  const std::string plain =
      "attention { layer_count: 8 kv_head_count: 2 " + heads + "} ";
  for (const auto& [text, error] : Refusals{
           {"", "layout.attention: is required"},
           {plain + plain, "covers 16 layers of only 8"},
           {"attention { layer_count: 8 " + heads + "}",
            "layout.attention[0].kv_head_count: is required"},
           {"attention { layer_count: 8 kv_head_count: 9 " + heads + "}",
            "9 is more than head_count"},
           {"attention { kind: 2 layer_count: 8 kv_head_count: 2 " + heads +
                "}",
            "window_tokens: is required"},
           {plain + "feed_forward_size: 64", "feed_forward_layer_count"},
           {"recurrent { kind: 2 layer_count: 8 }", "recurrent.inner_size"},
           {plain + "experts { layer_count: 8 expert_count: 4 "
                    "used_expert_count: 5 feed_forward_size: 64 }",
            "used_expert_count"},
           {plain + "experts { layer_count: 8 expert_count: 4096 "
                    "used_expert_count: 5 feed_forward_size: 4096 }",
            "parameter_count: 8000000000 is less than"},
       }) {
    EXPECT_THAT(CompleteModelText(absl::StrCat(
                    "parameter_count: 8000000000 layout { layer_count: 8 "
                    "hidden_size: 512 vocab_size: 1000 ",
                    text, " }")),
                IsRefused(error));
  }
}

TEST(CompleteTest, ABadDeviceNamesItsField) {
  for (const auto& [text, error] : Refusals{
           {"", "bandwidth_gb_per_second: is required"},
           {"bandwidth_gb_per_second: 1e-300", "bandwidth_gb_per_second: must"},
           {"bandwidth_gb_per_second: 9 reported_memory_gib: 24564",
            "reported"},
           {"bandwidth_gb_per_second: 9 architecture: 'Ada'", "Ada Lovelace"},
       }) {
    EXPECT_THAT(CompleteDeviceText("memory_gib: 24 " + text), IsRefused(error));
  }
}

// Spoils each number and enum of `message`, and of the first message in each of
// its fields, calling `expect` with the name of the field that is spoilt.
void SpoilEachNumber(Message& message,
                     const std::function<void(const std::string&)>& expect) {
  const google::protobuf::Reflection& edit = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->is_repeated()) {
      if (field->message_type() != nullptr &&
          edit.FieldSize(message, field) > 0) {
        // A map takes up an edit of an entry only when that is asked for anew.
        const auto first = [&] {
          return edit.MutableRepeatedMessage(&message, field, 0);
        };
        SpoilEachNumber(*first(), [&](const std::string& name) {
          first();
          expect(name);
        });
        first();
      }
      continue;
    }
    const auto spoil = [&](auto get, auto set, auto... values) {
      const auto old = (edit.*get)(message, field);
      (((edit.*set)(&message, field, values), expect(field->name())), ...);
      (edit.*set)(&message, field, old);
    };
    using R = google::protobuf::Reflection;
    if (field->message_type() != nullptr && edit.HasField(message, field)) {
      SpoilEachNumber(*edit.MutableMessage(&message, field), expect);
    } else if (field->type() == FieldDescriptor::TYPE_DOUBLE) {
      spoil(&R::GetDouble, &R::SetDouble, std::nan(""), -1e3, 1e300);
    } else if (field->type() == FieldDescriptor::TYPE_INT64) {
      spoil(&R::GetInt64, &R::SetInt64, -1,
            std::numeric_limits<int64_t>::max());
    } else if (field->type() == FieldDescriptor::TYPE_ENUM) {
      spoil(&R::GetEnumValue, &R::SetEnumValue, 99);
    } else if (field->type() == FieldDescriptor::TYPE_INT32 &&
               field->name() != "format_version") {
      spoil(&R::GetInt32, &R::SetInt32, -1,
            std::numeric_limits<int32_t>::max());
    }
  }
}

TEST(ValidateTest, NoNumberAnywhereMayBeNanNegativeOrAbsurd) {
  v1::CatalogFile contents = SmallContents();
  int tried = 0;
  SpoilEachNumber(contents, [&](const std::string& field) {
    ++tried;
    EXPECT_THAT(Catalog::Create(contents).status(), IsRefused(field + ": "));
  });
  EXPECT_GT(tried, 200);
  EXPECT_TRUE(Catalog::Create(contents).ok());
}

TEST(ValidateTest, ReferencesBetweenRulesMustHold) {
  const std::string spreads =
      "spreads { typical: 2 thin_evidence: 2 several_users: 2 "
      "several_devices: 2 offload: 2 rough_model: 2 rough_hardware: 2 "
      "measured_device: 1.1 }";
  const std::string runtime =
      "runtimes { id: 'mine' hardware {} cache_types { id: 'f16' } ";
  for (
      const auto& [text, error] : Refusals{
          {"models { id: 'kimi-k3' parameter_count: 1000000 }",
           "models \"kimi-k3\": id: is used twice"},
          {"tensor_types { id: 'a' bits_per_weight: 4 fallback_type: 'a' }",
           "circle"},
          {"tensor_types { id: 'a' bits_per_weight: 4 unpack_constant: 'b' }",
           "unpack_constant"},
          {"quants { id: 'Q1' nominal_bits: 1 tier: 1 quality_retention: 0.5 "
           "default_runtimes: 'vllm' encodings { format: 1 base_type: 'q1' } }",
           "encodings.base_type: \"q1\""},
          {runtime + "engines: 'ollama' }", "is a front end"},
          {runtime + "engines: 'vllm' model_rules { single_user: true } }",
           "needs model_types"},
          {runtime + "engines: 'vllm' model_rules { model_types: 'x' "
                     "cache_type: 'fp3' } }",
           "model_rules.cache_type"},
          {runtime + "}", "either rules or engines"},
          {runtime + "engines: 'vllm' cache_types { id: 'f3' } }",
           "cache_types.id"},
          {"memory_rules { match { backends: 'cdua' } reported_share: 1 }",
           "match.backends"},
          {"node_rules { id: 'mine' match { architectures: 'Ada' } }",
           "match.architectures: \"Ada\""},
          {runtime + "engines: 'vllm' speculation { method: 'draft' "
                     "draft_quants: 'Q9' } }",
           "speculation.draft_quants: \"Q9\""},
          {runtime + "engines: 'vllm' speculation { method: 'eagle' } }",
           "speculation.method: \"eagle\" is not one of mtp, draft"},
          {"market { hosts { id: 'mine' price_usd: 1 max_memory_gib: 64 } }",
           "max_device_count: is required"},
          {"market { hosts { id: 'mine' price_usd: 1 max_device_count: 2 } }",
           "max_memory_gib: is required"},
          {"market { hosts { id: 'hgx-server' price_usd: 1 max_memory_gib: 64 "
           "max_device_count: 2 } }",
           "hosts.id: \"hgx-server\" is used twice"},
          {"workloads { id: 'w' context_tokens: 10 prompt_tokens: 8 "
           "output_tokens: 8 usable_tokens_per_second: 1 usable_ttft_ms: 2 "
           "target_tokens_per_second: 2 target_ttft_ms: 1 }",
           "come to 16"},
          {"scoring { modes { mode: MODE_BALANCED quality: 1 } }", "one entry"},
          {"calibration { profiles { engine: 'vllm' constants { key: 'luck' "
           "value: 1 } } " +
               spreads + " }",
           "constants: \"luck\""},
      }) {
    v1::CatalogFile contents = SmallContents();
    contents.MergeFrom(ParseText<v1::CatalogFile>(text));
    EXPECT_THAT(Catalog::Create(contents).status(), IsRefused(error));
  }
}

}  // namespace
}  // namespace fitmatrix
