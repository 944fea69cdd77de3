#include "catalog/import/describe.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/model.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/import/describing.h"
#include "tests/import/sample_configs.h"
#include "tests/import/sample_gguf.h"
#include "tests/support/matchers.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

// Deals the tensors of DenseGguf into three parts.
std::vector<std::string> SplitHeaders() {
  const SampleGguf whole = DenseGguf();
  std::vector<SampleGguf> parts(3);
  parts[0].keys = whole.keys;
  size_t dealt = 0;
  for (const auto& tensor : whole.tensors)
    parts[dealt++ % 3].tensors.insert(tensor);
  std::vector<std::string> headers;
  headers.reserve(parts.size());
  for (uint32_t i = 0; i < 3; ++i) {
    headers.push_back(
        parts[i]
            .Set("split.no", i)
            .Set("split.count", 3)
            .Set("split.tensors.count", static_cast<uint32_t>(dealt))
            .Bytes());
  }
  return headers;
}

auto IsTheDenseSample(const std::string& local_path = "") {
  v1::Model model = Unwrap(FromGguf(DenseGguf().Bytes()));
  model.set_local_path(local_path);
  return EqualsProto(model);
}

TEST(DescribeModelTest, ASplitFileNeedsEachPartOnce) {
  const std::vector<std::string> headers = SplitHeaders();
  v1::DescribeModelRequest request;
  request.set_gguf_header(headers[0]);
  request.add_gguf_part_headers(headers[2]);
  EXPECT_THAT(DescribeModel(request),
              IsRefusedFor("gguf_part_headers: part 2 of 3 is missing"));
  request.add_gguf_part_headers(headers[1]);
  EXPECT_THAT(Unwrap(DescribeModel(request)), IsTheDenseSample());
  request.add_gguf_part_headers(headers[1]);
  EXPECT_THAT(DescribeModel(request),
              IsRefusedFor("gguf_part_headers[2]: part 2 of 3 is given twice"));
}

class DescribeModelFileTest : public ::testing::Test {
 protected:
  std::string Write(const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    return scratch_.Write(name, bytes);
  }

  const ScratchDir scratch_;
  const std::filesystem::path folder_ = scratch_.path();
};

TEST_F(DescribeModelFileTest, AConfigIsNamedAfterWhereItLies) {
  const auto name_of = [](const std::string& path, const char* name = "") {
    return Unwrap(DescribeModelFile(path, name)).name();
  };
  const std::string config = TinyConfig("llama");
  EXPECT_EQ(name_of(Write("My-7B/config.json", config)), "My-7B");
  EXPECT_EQ(name_of(folder_ / "My-7B/"), "My-7B");
  EXPECT_EQ(name_of(folder_ / "My-7B", "Chosen"), "Chosen");
  EXPECT_EQ(name_of(Write("other.txt", config)), "other");
  EXPECT_EQ(
      name_of(Write("models--me--Cached/snapshots/0a1b/config.json", config)),
      "Cached");
}

TEST_F(DescribeModelFileTest, OnlyTheHeaderOfAHugeFileIsRead) {
  // A real tokenizer makes the header longer than the first read.
  SampleGguf file = DenseGguf();
  std::string& tokens = file.keys["tokenizer.ggml.tokens"];
  tokens = RawBytes<uint32_t>(9) + RawBytes<uint32_t>(8) +
           RawBytes<uint64_t>(200'000);
  for (int i = 0; i < 200'000; ++i) tokens += GgufString("a token");
  const std::string path = Write("huge.gguf", file.Bytes());
  std::filesystem::resize_file(path,
                               400'000'000'000);  // Sparse: it takes no disk.
  EXPECT_THAT(Unwrap(DescribeModelFile(path, "")), IsTheDenseSample(path));
}

TEST_F(DescribeModelFileTest, KeepsThePathOnlyWhereTheWeightsAre) {
  const ScratchDir dir;
  const auto path_of = [](const std::string& file) {
    return Unwrap(DescribeModelFile(file, "")).local_path();
  };
  const std::string header = DenseGguf().Bytes();
  EXPECT_EQ(path_of(dir.Write("header.gguf", header)), "");
  const std::string whole =
      dir.Write("whole.gguf", header + std::string(4 << 20, '\0'));
  EXPECT_EQ(path_of(whole), whole);

  const std::string config = dir.Write("config.json", R"({
      "model_type": "llama", "num_hidden_layers": 2, "hidden_size": 256,
      "intermediate_size": 512, "num_attention_heads": 4, "vocab_size": 1000})");
  EXPECT_EQ(path_of(config), "");
  dir.Write("model.safetensors", "");
  EXPECT_EQ(path_of(config), dir.path());
}

TEST_F(DescribeModelFileTest, AnyPartStandsForTheWholeSplitFile) {
  const std::vector<std::string> headers = SplitHeaders();
  const std::string first = Write("m-00001-of-00003.gguf", headers[0]);
  const std::string last = Write("m-00003-of-00003.gguf", headers[2]);
  EXPECT_THAT(DescribeModelFile(first, ""),
              IsRefusedFor("m-00002-of-00003.gguf\": there is no such file"));
  Write("m-00002-of-00003.gguf", headers[1]);
  EXPECT_THAT(Unwrap(DescribeModelFile(first, "")), IsTheDenseSample(first));
  EXPECT_THAT(Unwrap(DescribeModelFile(last, "")), IsTheDenseSample(first));
  EXPECT_THAT(DescribeModelFile(Write("renamed.gguf", headers[0]), ""),
              IsRefusedFor("must be named NAME-00001-of-00003.gguf"));
}

TEST_F(DescribeModelFileTest, OnlyAFilesNameShowsUnslothsMix) {
  const auto quant_of = [this](const std::string& name) {
    return Unwrap(DescribeModelFile(Write(name, DenseGguf().Bytes()), ""))
        .weights_file()
        .quant();
  };
  EXPECT_EQ(quant_of("Tiny-UD-Q4_K_XL.gguf"), "UD-Q4_K_XL");
  EXPECT_EQ(quant_of("tiny-ud-q2_k_xl.gguf"), "UD-Q2_K_XL");
  EXPECT_EQ(quant_of("UD-Q8_K_XL/Tiny.gguf"), "Q4_K_M");
}

TEST_F(DescribeModelFileTest, AQuantFileBesideAConfigGivesItsQuant) {
  const std::string config = Write("m/config.json", TinyConfig("llama"));
  const auto quant_with = [&](const std::string& members) {
    Write("m/hf_quant_config.json", R"({"quantization": {)" + members + "}}");
    return Unwrap(DescribeModelFile(config, "")).weights_file().quant();
  };
  EXPECT_EQ(quant_with(R"("quant_algo": "NVFP4", "group_size": 16)"), "NVFP4");
  EXPECT_EQ(quant_with(R"("quant_algo": null, "kv_cache_quant_algo": "FP8")"),
            "");
  EXPECT_EQ(quant_with(R"("quant_algo": "MIXED_PRECISION", "quantized_layers": {
      "layers.0.attn": {"quant_algo": "FP8"},
      "layers.0.mlp": {"quant_algo": "W4A16_NVFP4"}})"),
            "NVFP4");
  // It belongs to the folder's own config, not to any file that lies there.
  EXPECT_FALSE(
      Unwrap(DescribeModelFile(Write("m/other.json", TinyConfig("llama")), ""))
          .has_weights_file());
  Write("m/hf_quant_config.json", "{\n\"a\" 1}");
  EXPECT_THAT(DescribeModelFile(config, ""),
              IsRefusedFor("hf_quant_config.json beside it: line 2"));
}

TEST_F(DescribeModelFileTest, AFolderMayHoldMistralsParamsInstead) {
  Write("Large/params.json", R"({"dim": 256, "n_layers": 4, "n_heads": 4,
      "n_kv_heads": 2, "hidden_dim": 512, "vocab_size": 1000})");
  const v1::Model model = Unwrap(DescribeModelFile(folder_ / "Large", ""));
  EXPECT_EQ(model.name(), "Large");
  EXPECT_THAT(model.layout(),
              IsTinyLayout(kTinyNetworks + TinyAttention("FULL", 4)));
}

TEST_F(DescribeModelFileTest, OtherFilesAreRefusedByPath) {
  const std::string weights =
      Write("model.safetensors",
            RawBytes<uint64_t>(2) + "{}" + std::string(99, '\1'));
  EXPECT_THAT(DescribeModelFile(weights, ""),
              IsRefusedFor(weights + ": it is neither"));
  EXPECT_THAT(DescribeModelFile(Write("empty", ""), ""),
              IsRefusedFor("it is neither"));
  EXPECT_THAT(DescribeModelFile(Write("m.gguf", "version https://git-lfs"), ""),
              IsRefusedFor("Git LFS pointer"));
  EXPECT_THAT(
      DescribeModelFile(folder_, ""),
      FailsWith(absl::StatusCode::kNotFound, "config.json: there is no"));
  Write("1_Pooling/config.json", "{}");
  EXPECT_THAT(DescribeModelFile(Write("config.json", TinyConfig("qwen3")), ""),
              IsRefusedFor("only models that generate"));
}

}  // namespace
}  // namespace fitmatrix
