#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "fitmatrix/v1/model.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/import/describing.h"
#include "tests/import/sample_gguf.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

// Of DenseGguf.
constexpr int kBlockWeights = 256 * (256 + 128 + 128 + 256 + 3 * 512);
constexpr int kBlockBytes = kBlockWeights / 256 * 144 + 256 * 4;

v1::Model Described(const SampleGguf& file) {
  return Unwrap(FromGguf(file.Bytes()));
}

TEST(GgufTest, SizesAreTheSumOfTheTensors) {
  const v1::Model model = Described(DenseGguf());
  EXPECT_EQ(model.name(), "Tiny");
  EXPECT_EQ(model.max_context_tokens(), 32768);
  EXPECT_EQ(model.parameter_count(),
            4 * (kBlockWeights + 256) + 2 * 256 * 1000);
  EXPECT_THAT(model.layout(),
              IsTinyLayout(kTinyNetworks + TinyAttention("FULL", 4)));
  EXPECT_THAT(model.weights_file(),
              EqualsProto(ParseText<v1::WeightsFile>(absl::StrCat(
                  "quant: 'Q4_K_M' label: 'Q4_K_M' embedding_bytes: 144000 "
                  "output_bytes: 272000 architecture: 'llama' total_bytes: ",
                  4 * kBlockBytes + 144'000 + 272'000))));
}

TEST(GgufTest, TensorsShowTyingFusingAndGates) {
  SampleGguf file = DenseGguf("phi3");
  file.tensors.erase("output.weight");
  for (int i = 0; i < 4; ++i) {
    file.Drop(i, "attn_q")
        .Drop(i, "attn_k")
        .Drop(i, "attn_v")
        .Drop(i, "ffn_gate");
    file.Block(i, "attn_qkv", {256, 512});
  }
  const std::string fused =
      absl::StrCat(kTinyNetworks, TinyAttention("FULL", 4),
                   "tied_embeddings: true fused_qkv: true ");
  EXPECT_THAT(Described(file).layout(),
              IsTinyLayout(fused + "ungated_feed_forward: true"));
  for (int i = 0; i < 4; ++i) file.Block(i, "ffn_up", {256, 1024});
  EXPECT_THAT(Described(file).layout(), IsTinyLayout(fused));
}

TEST(GgufTest, AHybridWithExperts) {
  const v1::Model model = Described(HybridGguf());
  EXPECT_THAT(model.layout(), IsTinyLayout(TinyAttention("FULL", 3) + R"(
    feed_forward_size: 512 feed_forward_layer_count: 1
    recurrent { kind: RECURRENT_KIND_MAMBA2 layer_count: 1 inner_size: 512
                state_size: 64 convolution_kernel: 4
                convolution_channel_count: 640 }
    experts { layer_count: 3 expert_count: 8 used_expert_count: 2
              feed_forward_size: 256 leading_dense_layer_count: 1 })"));
  constexpr int kExpert = 3 * 256 * 256;
  EXPECT_EQ(model.weights_file().expert_bytes(), 3 * 8 * kExpert / 32 * 17);
  EXPECT_EQ(model.parameter_count() - model.active_parameter_count(),
            3 * 6 * kExpert);
}

TEST(GgufTest, WindowsComeFromTheFileOrItsFamily) {
  constexpr char kPattern[] = "attention.sliding_window_pattern";
  for (SampleGguf file :
       {DenseGguf("gemma2"), DenseGguf("gemma3").Set(kPattern, 2),
        DenseGguf("gemma4").SetList(kPattern, {1, 1, 0, 0})}) {
    EXPECT_THAT(
        Described(file.Set("attention.sliding_window", 128)).layout(),
        IsTinyLayout(kTinyNetworks + TinyAttention("FULL", 2) +
                     TinyAttention("SLIDING", 2, "window_tokens: 128")));
  }
  EXPECT_THAT(Described(DenseGguf("llama4")).layout(),
              IsTinyLayout(kTinyNetworks + TinyAttention("FULL", 1) +
                           TinyAttention("CHUNKED", 3, "window_tokens: 8192")));
  EXPECT_THAT(Described(DenseGguf("phi3").Set("attention.sliding_window", 128))
                  .layout(),
              IsTinyLayout(kTinyNetworks + TinyAttention("FULL", 4)));
}

TEST(GgufTest, OnlyANewerFileHasALatentCache) {
  SampleGguf file = DenseGguf("deepseek2").Set("attention.kv_lora_rank", 32);
  EXPECT_FALSE(Described(file).layout().attention(0).has_latent());
  file.Set("attention.key_length_mla", 24)
      .Set("attention.value_length_mla", 16)
      .Set("rope.dimension_count", 8);
  EXPECT_THAT(Described(file).layout(),
              IsTinyLayout(absl::StrCat(kTinyNetworks, R"(
    attention { kind: ATTENTION_KIND_FULL layer_count: 4 head_count: 4
                kv_head_count: 4 key_size: 24 value_size: 16
                latent { kv_rank: 32 rope_size: 8 } })")));
}

TEST(GgufTest, DraftLayersAreStoredButNotCounted) {
  const v1::Model model =
      Described(DenseGguf("glm4moe").Set("nextn_predict_layers", 1));
  EXPECT_EQ(model.layout().layer_count(), 3);
  EXPECT_EQ(model.layout().stored_draft_layer_count(), 1);
  EXPECT_EQ(model.mtp_layer_count(), 1);
  EXPECT_EQ(model.weights_file().draft_bytes(), kBlockBytes);
  EXPECT_EQ(model.parameter_count(),
            3 * (kBlockWeights + 256) + 2 * 256 * 1000);
}

TEST(GgufTest, AQuantTheCatalogLacksIsListedAsItsNearest) {
  const v1::Model small = Described(DenseGguf().Set("general.file_type", 26));
  EXPECT_EQ(small.weights_file().label(), "IQ3_S");
  EXPECT_EQ(small.weights_file().quant(), "IQ3_M");
  // 4.5 bits, but for a tenth of the weights at 8.5: about 4.9.
  const v1::Model unnamed =
      Described(DenseGguf().Set("general.file_type", 1024));
  EXPECT_EQ(unnamed.weights_file().quant(), "Q4_K_M");
  EXPECT_EQ(Described(ExpertGguf("gpt-oss")).weights_file().quant(), "MXFP4");
}

TEST(GgufTest, AQuantOfTheCatalogIsItself) {
  // The numbers are llama.cpp's llama_ftype.
  for (const auto& [file_type, quant] : {std::pair{13, "Q3_K_L"},
                                         {14, "Q4_K_S"},
                                         {16, "Q5_K_S"},
                                         {19, "IQ2_XXS"},
                                         {23, "IQ3_XXS"},
                                         {25, "IQ4_NL"},
                                         {27, "IQ3_M"},
                                         {29, "IQ2_M"},
                                         {31, "IQ1_M"}}) {
    const v1::Model model =
        Described(DenseGguf().Set("general.file_type", file_type));
    EXPECT_EQ(model.weights_file().quant(), quant);
    EXPECT_EQ(model.weights_file().label(), quant);
  }
}

TEST(GgufTest, OllamasGptOssIsLlamaCppsUnderOtherNames) {
  SampleGguf file = ExpertGguf("gptoss").Set("attention.sliding_window", 128);
  for (int i = 0; i < 4; ++i) {
    file.Drop(i, "attn_output").Block(i, "attn_out", {256, 256});
  }
  constexpr uint32_t kOllamaMxfp4 = 4;
  file.Block(1, "ffn_down_exps", {256, 256, 8}, kOllamaMxfp4);
  v1::Model expected =
      Described(ExpertGguf("gpt-oss").Set("attention.sliding_window", 128));
  expected.mutable_weights_file()->set_architecture("gptoss");
  EXPECT_THAT(Described(file), EqualsProto(expected));
}

TEST(GgufTest, ANameThatIsNotTextIsDropped) {
  for (const char* name : {"a\xff\xfe", "a\x1b[2J", "a\nb"}) {
    EXPECT_EQ(Described(DenseGguf().SetText("general.name", name)).name(), "");
  }
}

TEST(GgufTest, WhatCannotBeSizedIsRefusedWithTheReason) {
  EXPECT_THAT(Described(DenseGguf("novel")).notes(),
              ::testing::HasSubstr("family is unknown"));
  for (const auto& [file, cause] : {
           std::pair{DenseGguf("bert"), "only models that generate"},
           {DenseGguf().Set("pooling_type", 3), "only models that generate"},
           {DenseGguf().SetText("general.type", "adapter"), "model's own file"},
           {DenseGguf("rwkv7"), "state is not modelled"},
           {DenseGguf("novel").Block(0, "memory", {256}),
            "blk.0.memory.weight"},
           {DenseGguf("novel").Set("loop_count", 2), "key \"loop_count\""},
           {DenseGguf("novel").Set("attention.sliding_window", 9),
            "sliding_window"},
           {DenseGguf().Drop(2, ""), "layer 2 lacks the tensors"},
           {DenseGguf().Set("block_count", 3), "in none of the 3 blocks"},
           {DenseGguf().Set("block_count", 1 << 30), "past the limit of 1024"},
           {DenseGguf().Tensor("x", {256}, 999),
            "type 999, whose size is unknown"},
           {DenseGguf().Tensor("x", {100}), "not whole blocks"},
           {DenseGguf().Tensor("x", {256, -1}), "impossible dimension -1"},
           {DenseGguf().Tensor("x", {1 << 30, 1 << 30}),
            "impossible dimension"},
           {DenseGguf().Tensor("x", {256, 1, 1, 1, 1}),
            "more than 4 dimensions"},
           {ExpertGguf("llama").Block(3, "ffn_down_exps", {256, 256, 4}),
            "experts differ"},
       }) {
    EXPECT_THAT(FromGguf(file.Bytes()), IsRefusedFor(cause));
  }
}

TEST(GgufTest, ADamagedStartIsRefusedBeforeAnythingIsAllocated) {
  const auto with = [](size_t offset, const std::string& bytes) {
    return FromGguf(DenseGguf().Bytes().replace(offset, bytes.size(), bytes));
  };
  const std::string huge = RawBytes(uint64_t{1} << 62);
  EXPECT_THAT(with(0, "GGML"), IsRefusedFor("gguf_header: it does not start"));
  EXPECT_THAT(with(4, RawBytes<uint32_t>(1)), IsRefusedFor("version 1"));
  EXPECT_THAT(with(4, RawBytes<uint32_t>(3 << 24)), IsRefusedFor("big-endian"));
  EXPECT_THAT(with(8, huge), IsRefusedFor("tensors, past the limit"));
  EXPECT_THAT(with(16, huge), IsRefusedFor("keys, past the limit"));
  EXPECT_THAT(with(24, huge), IsRefusedFor("past the limit of 128 MiB"));
}

TEST(GgufTest, EveryTruncationAsksForMore) {
  const std::string header = HybridGguf().Bytes();
  for (size_t size = 4; size < header.size(); ++size) {
    ASSERT_THAT(FromGguf(header.substr(0, size)),
                IsRefusedFor("give more of the file"))
        << size;
  }
}

}  // namespace
}  // namespace fitmatrix
