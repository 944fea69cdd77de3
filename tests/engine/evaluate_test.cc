// What Evaluate does with defaults, limits, formats and bad requests.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/engine/asking.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::Not;

TEST(ContextTest, ADefaultPastTheLimitIsJudgedAtTheLimit) {
  const v1::Evaluation got =
      Ask("llama-2-7b-chat-hf", kRtx4090, "Q4_K_M", "", "agentic-coding");
  EXPECT_EQ(got.options().context_tokens(), 4096);
  // Only the cache gives way: 4096 - 2200 - 400.
  EXPECT_EQ(got.options().cached_tokens(), 1496);
  EXPECT_THAT(got.caveats(), Contains(v1::CAVEAT_CONTEXT_CAPPED));
  EXPECT_THAT(got.caveats(), Contains(v1::CAVEAT_TOKENS_SHRUNK));
  EXPECT_FLOAT_EQ(got.score_parts().usability(), 50);  // (4096 / 65536)^(1/4).
}

TEST(ContextTest, StatedCountsRaiseADefaultContext) {
  const v1::Evaluation got =
      Ask(kLlama8b, kRtx4090, "Q4_K_M", "prompt_tokens: 20000");
  EXPECT_EQ(got.options().context_tokens(), 20000 + 300);
  EXPECT_THAT(got.caveats(), Contains(v1::CAVEAT_CONTEXT_RAISED));
}

TEST(SupportTest, EachRefusalHasItsReason) {
  const struct {
    const char *model, *hardware, *quant, *options;
    v1::ReasonCode code;
  } cases[] = {
      {kLlama8b, kRtx4090, "Q4_K_M", "context_tokens: 200000",
       v1::REASON_CODE_CONTEXT_LIMIT},
      {kLlama8b, kRtx4090, "MLX-4bit", "", v1::REASON_CODE_RUNTIME_HARDWARE},
      {kLlama8b, "v100-pcie-16gb", "AWQ", "", v1::REASON_CODE_RUNTIME_HARDWARE},
      {kLlama8b, kRtx4090, "Q4_K_M", "backend: 'metal'",
       v1::REASON_CODE_RUNTIME_HARDWARE},
      {kLlama8b, kRtx4090, "AWQ", "runtime: 'ollama'",
       v1::REASON_CODE_QUANT_RUNTIME},
      {kLlama8b, "rx-7900-xtx-24gb", "AWQ", "", v1::REASON_CODE_QUANT_HARDWARE},
      {kLlama8b, kRtx4090, "MXFP4", "", v1::REASON_CODE_QUANT_MODEL},
      {"gpt-oss-20b", kB200, "BF16", "", v1::REASON_CODE_QUANT_MODEL},
      {"gpt-oss-20b", kB200, "Q4_K_M", "", v1::REASON_CODE_QUANT_MODEL},
      {kLlama8b, kRtx4090, "Q4_K_M", "kv_cache_type: 'fp8'",
       v1::REASON_CODE_CACHE_TYPE},
      {kLlama8b, kRtx4090, "Q4_K_M",
       "kv_cache_type: 'q8_0' flash_attention: false",
       v1::REASON_CODE_CACHE_TYPE},
      {kLlama8b, kRtx4090, "FP8", "gpu_layers: 4", v1::REASON_CODE_PLACEMENT},
      {kLlama8b, "m4-10c-16gb", "Q4_K_M", "gpu_layers: 4",
       v1::REASON_CODE_PLACEMENT},
      {kCoder30b, kRtx3060, "Q4_K_M", "runtime: 'lmstudio' cpu_moe_layers: 9",
       v1::REASON_CODE_PLACEMENT},
      {kLlama8b, "m4-10c-16gb", "Q4_K_M", "device_count: 2",
       v1::REASON_CODE_DEVICE_COUNT},
      {"qwen3.5-9b", kRtx4090, "Q4_K_M", "runtime: 'ollama' concurrency: 2",
       v1::REASON_CODE_CONCURRENCY},
      {kLlama8b, kB200, "Q4_K_M", "concurrency: 257",
       v1::REASON_CODE_CONCURRENCY},
      {kLlama8b, kB200, "FP8", "concurrency: 9 micro_batch_tokens: 8",
       v1::REASON_CODE_CONCURRENCY},
      {kLlama8b, kB200, "Q4_K_M", "device_count: 16",
       v1::REASON_CODE_DEVICE_COUNT},
      {"falcon-7b-instruct", "m4-10c-16gb", "MLX-4bit", "",
       v1::REASON_CODE_MODEL_RUNTIME},
      {"deepseek-v4-flash", "a100-sxm-80gb", "MXFP4",
       "runtime: 'vllm' device_count: 8", v1::REASON_CODE_MODEL_RUNTIME},
      {kCoder30b, kRtx3060, "Q4_K_M", "host_memory_gib: 0",
       v1::REASON_CODE_DEVICE_MEMORY},
      {kCoder30b, kRtx3060, "Q4_K_M", "host_memory_gib: 2",
       v1::REASON_CODE_HOST_MEMORY}};
  for (const auto& each : cases) {
    const v1::Evaluation got =
        Ask(each.model, each.hardware, each.quant, each.options);
    EXPECT_EQ(got.reason().code(), each.code) << got.ShortDebugString();
    EXPECT_NE(got.reason().message(), "");
    EXPECT_EQ(got.grade(), "F");
    EXPECT_FALSE(got.has_speed());
  }
}

TEST(SupportTest, OnlySomeEnginesNeedATokenOfTheMicroBatchForEachUser) {
  const std::string small = "concurrency: 9 micro_batch_tokens: 8 ";
  EXPECT_FALSE(
      Ask(kLlama8b, kB200, "FP8", small + "runtime: 'sglang'").has_reason());
  EXPECT_EQ(Ask(kLlama8b, kB200, "FP8", "runtime: 'vllm' micro_batch_tokens: 8")
                .max_concurrency(),
            8);
}

TEST(SupportTest, ARefusalNeverOverstatesTheHostMemoryThatWouldDo) {
  const auto ask = [](double host_gib) {
    return Ask(kCoder30b, kRtx3060, "Q4_K_M",
               absl::StrCat("host_memory_gib: ", host_gib));
  };
  const std::string message = ask(2).reason().message();
  const std::vector<std::string> words = absl::StrSplit(message, ' ');
  const auto least = std::ranges::find(words, "least");
  ASSERT_NE(least, words.end()) << message;
  const double least_gib = std::stod(*(least + 1));
  // The figure is rounded to 0.1 GiB, and one layer's experts are under 0.4.
  EXPECT_EQ(ask(least_gib - 0.1).fit(), v1::FIT_TOO_LARGE);
  EXPECT_EQ(ask(least_gib + 0.45).fit(), v1::FIT_OFFLOAD);
}

TEST(SupportTest, AQuantThatIsNotOfferedRunsFromAFileOfStatedSize) {
  const v1::Evaluation own = Ask(ParseText<v1::EvaluateRequest>(R"pb(
    model: "gpt-oss-20b"
    hardware: "rtx-4090-24gb"
    quant: "Q4_K_M"
    file_gib: 10.8)pb"));
  EXPECT_EQ(own.fit(), v1::FIT_RUNS_WELL);
  EXPECT_NEAR(own.memory().file_gib(), 10.8, 1e-6);
}

TEST(SupportTest, FormatsAreNativeOrFallBack) {
  EXPECT_EQ(Ask(kLlama8b, "rtx-3090-24gb", "NVFP4").kernel(),
            v1::KERNEL_FALLBACK);
  EXPECT_EQ(Ask(kLlama8b, "rtx-5090-32gb", "NVFP4").kernel(),
            v1::KERNEL_NATIVE);
}

TEST(SupportTest, TheDefaultRuntimeIsTheSimplestThatCanDoIt) {
  const auto runtime = [](const char* model, const char* hardware,
                          const char* quant, const char* options) {
    return Ask(model, hardware, quant, options).options().runtime();
  };
  EXPECT_EQ(runtime(kLlama8b, kRtx3060, "Q4_K_M", ""), "ollama");
  EXPECT_EQ(runtime(kLlama8b, kRtx3060, "Q4_K_M", "concurrency: 2"),
            "llama.cpp");
  EXPECT_EQ(runtime(kLlama8b, kRtx3060, "Q4_K_M", "device_count: 2"),
            "llama.cpp");
  EXPECT_EQ(runtime(kCoder30b, kRtx3060, "Q4_K_M", ""), "llama.cpp");
  EXPECT_EQ(runtime(kLlama8b, kRtx4090, "BF16", ""), "vllm");
  EXPECT_EQ(runtime(kLlama8b, "m4-10c-32gb", "BF16", ""), "mlx");
}

TEST(DevicesTest, OnlyTensorParallelismAddsSpeed) {
  const auto with = [](int count) {
    return Ask("llama-3.3-70b-instruct", kB200, "FP8",
               "device_count: " + std::to_string(count));
  };
  const double alone = with(1).speed().decode_tokens_per_second();
  EXPECT_EQ(with(2).parallelism(), v1::PARALLELISM_TENSOR);
  EXPECT_GT(with(2).speed().decode_tokens_per_second(), alone);
  EXPECT_LT(with(2).speed().decode_tokens_per_second(), 2 * alone);
  // Three do not divide 64 heads.
  EXPECT_EQ(with(3).parallelism(), v1::PARALLELISM_LAYER_SPLIT);
  EXPECT_LE(with(3).speed().decode_tokens_per_second(), alone);
}

TEST(UsersTest, ExpertsBatchWorseThanDenseLayers) {
  const auto kept = [](const char* model) {
    return Ask(model, kB200, "FP8", "concurrency: 16")
               .speed()
               .decode_tokens_per_second() /
           Ask(model, kB200, "FP8").speed().decode_tokens_per_second();
  };
  EXPECT_LT(kept(kCoder30b), kept("qwen3-32b"));
}

TEST(CustomTest, BareEntriesAreFlaggedAndGetAWiderRange) {
  const auto width = [](const v1::Evaluation& got) {
    return got.speed().decode_high_tokens_per_second() /
           got.speed().decode_low_tokens_per_second();
  };
  const v1::Evaluation known = Ask(kLlama8b, kRtx4090, "Q4_K_M");
  const v1::Evaluation rough = Ask(ParseText<v1::EvaluateRequest>(R"pb(
    custom_model { parameter_count: 8030000000 }
    custom_hardware { memory_gib: 24 bandwidth_gb_per_second: 1008 }
    quant: "Q4_K_M"
    workload: "chat")pb"));
  EXPECT_EQ(known.basis(), v1::BASIS_MEASURED_DEVICE);
  EXPECT_THAT(known.caveats(), Not(Contains(v1::CAVEAT_LAYOUT_ASSUMED)));
  EXPECT_EQ(rough.basis(), v1::BASIS_ROUGH);
  EXPECT_THAT(rough.caveats(), Contains(v1::CAVEAT_LAYOUT_ASSUMED));
  EXPECT_THAT(rough.caveats(), Contains(v1::CAVEAT_COMPUTE_ASSUMED));
  EXPECT_GT(width(rough), width(known));
  // llama-quantize gives 4685 MiB for the real model of that size.
  EXPECT_NEAR(rough.memory().file_gib() * 1024, 4685, 100);
}

TEST(OptionsTest, AFieldFromANewerClientIsNotEchoed) {
  auto request =
      ParseText<v1::EvaluateRequest>("model: 'qwen3-8b' hardware: '4090'");
  v1::Options::GetReflection()
      ->MutableUnknownFields(request.mutable_options())
      ->AddVarint(999, 1);
  const v1::Evaluation got = Ask(request);
  EXPECT_TRUE(
      v1::Options::GetReflection()->GetUnknownFields(got.options()).empty());
}

TEST(BadRequestTest, NamesTheField) {
  const std::pair<const char*, const char*> cases[] = {
      {"options { context_tokens: -1 }", "options.context_tokens"},
      {"options { context_tokens: 100 prompt_tokens: 100 }",
       "options.context_tokens"},
      {"options { device_count: 65 }", "options.device_count"},
      {"options { concurrency: 5000 }", "options.concurrency"},
      {"options { host_memory_gib: nan }", "options.host_memory_gib"},
      {"options { reserved_memory_gib: inf }", "options.reserved_memory_gib"},
      {"options { gpu_layers: -1 }", "options.gpu_layers"},
      {"options { mode: 9 }", "options.mode"},
      {"options { backend: 'opengl' }", "options.backend"},
      {"options { kv_cache_type: 'q3' }", "options.kv_cache_type"},
      {"view: 7", "view"},
      {"file_gib: -1 quant: 'Q4_0'", "file_gib"},
      {"file_gib: 4", "file_gib"}};
  for (const auto& [text, field] : cases) {
    auto request = ParseText<v1::EvaluateRequest>(text);
    request.set_model(kLlama8b);
    request.set_hardware(kRtx4090);
    EXPECT_THAT(SharedEngine().Evaluate(request),
                FailsWith(absl::StatusCode::kInvalidArgument, field));
  }
}

}  // namespace

}  // namespace fitmatrix
