// A runtime that the engine has never heard of does what its overlay says.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/load.h"
#include "engine/engine.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// An engine of safetensors, with `more` fields, as the first release took it.
std::string HouseEngine(const std::string& more,
                        const std::string& format = "SAFETENSORS") {
  return absl::StrCat(R"(format_version: 1
      runtimes { id: "house" name: "House" port: 9000 hardware { backends: "cuda" }
        cache_types { id: "f16" } cache_types { id: "q8_0" }
        rules { parallelism: PARALLELISM_LAYER_SPLIT cache_block_tokens: 256 micro_batch_tokens: 512
                load_gb_per_second: 1 format: WEIGHT_FORMAT_)",
                      format, "}\n", more, "}");
}

absl::StatusOr<std::shared_ptr<const Catalog>> LoadWith(
    const std::string& overlay) {
  const ScratchDir dir;
  return LoadCatalog({dir.Write("house.textproto", overlay)});
}

// Llama 3.1 8B at BF16 is 15 GiB, which an RTX 3060 cannot hold.
v1::EvaluateResponse HouseReport(
    const std::string& overlay, const std::string& options = "",
    const std::string& hardware = "rtx-3060-12gb") {
  return Unwrap(
      Engine::Create(Unwrap(LoadWith(overlay)))
          ->Evaluate(ParseText<v1::EvaluateRequest>(absl::StrCat(
              R"(model: "llama-3.1-8b-instruct" quant: "BF16" workload: "chat" hardware: ")",
              hardware, R"(" options { runtime: "house" )", options, "}"))));
}

TEST(OverlayRuntimeTest, OffloadsWhateverItsFormatIfItSaysSo) {
  EXPECT_EQ(HouseReport(HouseEngine("")).evaluation().fit(), v1::FIT_TOO_LARGE);
  EXPECT_EQ(
      HouseReport(HouseEngine("offloads_layers: true")).evaluation().fit(),
      v1::FIT_OFFLOAD);
}

TEST(OverlayRuntimeTest, GetsACommandFromItsOwnTable) {
  const std::string overlay = HouseEngine(R"(
      offloads_layers: true
      launch {
        program: ["house", "serve it"]
        flags { value: "{file}" }
        flags { flag: "--listen" value: "{host}:{port}" }
        flags { flag: "--config" value: '{"ctx": {context_tokens}}' }
        flags { flag: "--layers" value: "{gpu_layers}" otherwise: "max" }
        flags { value: "--kv={kv_cache_type}" spellings { key: "f16" value: "half" } }
        flags { flag: "--batching" when { name: "concurrency" min: 2 } when { name: "backend" is: "CUDA" } }
        containers { match { backends: "rocm" } image: "house:rocm" }
        containers { image: "house:1" docker_flags: ["--gpus", "all"] needs_program: true }
      })");
  const v1::EvaluateResponse offloaded = HouseReport(overlay, "gpu_layers: 12");
  EXPECT_EQ(offloaded.commands(0).command(),
            "house 'serve it' meta-llama/Llama-3.1-8B-Instruct --listen "
            "127.0.0.1:9000 "
            "--config '{\"ctx\": 8192}' --layers 12 --kv=half");
  EXPECT_THAT(offloaded.commands(0).notes(), IsEmpty());
  EXPECT_THAT(
      offloaded.commands(1).command(),
      HasSubstr(" house:1 house 'serve it' meta-llama/Llama-3.1-8B-Instruct "
                "--listen 0.0.0.0:9000 "));
  EXPECT_THAT(HouseReport(overlay, "concurrency: 2 kv_cache_type: 'q8_0'",
                          "rtx-4090-24gb")
                  .commands(0)
                  .command(),
              HasSubstr(" --layers max --kv=q8_0 --batching"));
}

TEST(OverlayRuntimeTest, ACommandSaysWhatItHasNoFlagFor) {
  // A switch that only comes with several users does not say how many.
  const std::string overlay = HouseEngine(R"(
      offloads_layers: true
      launch {
        program: "house"
        flags { value: "{file}" }
        flags { flag: "--batching" when { name: "concurrency" min: 2 } }
      })");
  const v1::Command command =
      HouseReport(overlay,
                  "gpu_layers: 12 kv_cache_type: 'q8_0' concurrency: 2")
          .commands(0);
  ASSERT_THAT(CodesOf(command.notes()),
              ElementsAre("no_context_flag", "no_flag"));
  EXPECT_THAT(
      command.notes(1).message(),
      HasSubstr("gpu_layers=12 or kv_cache_type=q8_0 or concurrency=2"));
}

TEST(OverlayRuntimeTest, ItsLimitsAndArchitecturesAreEnforced) {
  const auto refusal = [](const std::string& limit,
                          const std::string& options) {
    return HouseReport(HouseEngine(limit), options, "h200-141gb")
        .evaluation()
        .reason()
        .code();
  };
  constexpr v1::ReasonCode kRuns = v1::REASON_CODE_UNSPECIFIED;
  EXPECT_EQ(refusal("max_concurrency: 3", "concurrency: 3"), kRuns);
  EXPECT_EQ(refusal("max_concurrency: 3", "concurrency: 4"),
            v1::REASON_CODE_CONCURRENCY);
  EXPECT_EQ(refusal("max_device_count: 2", "device_count: 2"), kRuns);
  EXPECT_EQ(refusal("max_device_count: 2", "device_count: 3"),
            v1::REASON_CODE_DEVICE_COUNT);
  EXPECT_EQ(refusal("model_types: ['qwen3', 'Llama']", ""), kRuns);
  EXPECT_EQ(refusal("model_types: 'qwen3'", ""), v1::REASON_CODE_MODEL_RUNTIME);
  const std::string excluded =
      "model_exclusions { model_types: 'llama' reason: 'cannot' ";
  EXPECT_EQ(
      refusal(excluded + "hardware { compute_capabilities: '8.0' } }", ""),
      kRuns);
  EXPECT_EQ(
      refusal(excluded + "hardware { compute_capabilities: '9.0' } }", ""),
      v1::REASON_CODE_MODEL_RUNTIME);

  const v1::EvaluateResponse crowded = HouseReport(
      HouseEngine("max_concurrency: 3"), "concurrency: 4", "h200-141gb");
  ASSERT_THAT(CodesOf(crowded.improvements()), Contains("fewer_users"));
  EXPECT_EQ(std::ranges::find(crowded.improvements(), "fewer_users",
                              &v1::Improvement::code)
                ->evaluation()
                .max_concurrency(),
            3);
}

TEST(OverlayRuntimeTest, AnEngineFromTheFirstReleaseBehavesAsItsFormatImplied) {
  const auto without_flash = [](const std::string& format) {
    return HouseReport(HouseEngine("", format), "flash_attention: false",
                       "h200-141gb");
  };
  // The driver's context on an H200: 0.1 GiB, and 0.003 for each of 132 SMs.
  const auto buffer_mib = [](const v1::EvaluateResponse& report) {
    return 1024 * (report.evaluation().memory().runtime_gib() - 0.496);
  };
  // 512 tokens of 4 bytes: 55,296 activations, or as a graph a mask of 8,192
  // and 8,192 x 32 scores beside 4 x 4,096 activations.
  const v1::EvaluateResponse plain = without_flash("SAFETENSORS");
  EXPECT_TRUE(plain.evaluation().options().flash_attention());
  EXPECT_NEAR(buffer_mib(plain), 108, 0.01);
  EXPECT_THAT(CodesOf(plain.command_notes()), Contains("unknown_runtime"));
  const v1::EvaluateResponse gguf = without_flash("GGUF");
  EXPECT_FALSE(gguf.evaluation().options().flash_attention());
  EXPECT_NEAR(buffer_mib(gguf), 16 + 512 + 32, 0.01);
}

TEST(OverlayRuntimeTest, AFaultInTheTableNamesItsLine) {
  constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(LoadWith(HouseEngine(
                  "launch { program: 'house'\nflags { value: '{context}' } }")),
              FailsWith(kInvalid,
                        "line 7: runtimes \"house\": launch.flags[0].value: "
                        "\"context\" is not a field"));
  EXPECT_THAT(LoadWith(HouseEngine("launch { program: 'house' flags { flag: "
                                   "'-x' when { name: 'gpus' } } }")),
              FailsWith(kInvalid, "launch.flags[0].when[0].name"));
  EXPECT_THAT(LoadWith(HouseEngine("launch { flags { flag: '-x' } }")),
              FailsWith(kInvalid, "either a program"));
}

TEST(OverlayRuntimeTest, ATableThatWouldPrintABrokenCommandIsRefused) {
  const std::pair<const char*, const char*> faults[] = {
      {"flags { value: '{contextTokens}' }", "as in {context_tokens}"},
      {"flags { value: '{ context_tokens }' }", "as in {context_tokens}"},
      {"flags { value: '{context_tokens' }", "as in {context_tokens}"},
      {"flags { flag: '--context={context_tokens}' }",
       "only in a flag's value"},
      {"program: '{file}'", "only in a flag's value"},
      {"flags { flag: '-f' when { name: 'flash_attention' is: 'true' } }",
       "never \"true\""},
      {"flags { value: '{flash_attention}' spellings { key: 'true' value: '1' "
       "} }",
       "never \"true\""},
  };
  for (const auto& [fault, message] : faults) {
    EXPECT_THAT(LoadWith(HouseEngine(absl::StrCat(
                    "launch { program: 'house' flags { value: '{file}' } ",
                    fault, "}"))),
                FailsWith(absl::StatusCode::kInvalidArgument, message));
  }
  const std::pair<const char*, const char*> changes[] = {
      {"launch { program: 'vllm serve' }", "one by one"},
      {"launch { flags { flag: '--eager' } }", "replace the whole table"},
      {"port: 0", "the runtime's port"},
  };
  for (const auto& [change, message] : changes) {
    EXPECT_THAT(LoadWith(absl::StrCat(
                    "format_version: 1 runtimes { id: 'vllm' ", change, "}")),
                FailsWith(absl::StatusCode::kInvalidArgument, message));
  }
}

TEST(OverlayRuntimeTest, AFrontEndOffloadsByItsOwnEntry) {
  const auto front_end = [](const std::string& engine,
                            const std::string& more) {
    return absl::StrCat(R"(format_version: 1
        runtimes { id: "llama.cpp" offloads_layers: false }
        runtimes { id: "house" hardware { backends: "cuda" } cache_types { id: "f16" } engines: ")",
                        engine, "\" ", more, "}");
  };
  EXPECT_EQ(HouseReport(front_end("llama.cpp", "offloads_layers: true"))
                .evaluation()
                .fit(),
            v1::FIT_OFFLOAD);
  EXPECT_EQ(HouseReport(front_end("vllm", "offloads_layers: true"))
                .evaluation()
                .fit(),
            v1::FIT_TOO_LARGE);
  EXPECT_EQ(HouseReport(front_end("llama.cpp", ""), "gpu_layers: 10")
                .evaluation()
                .reason()
                .code(),
            v1::REASON_CODE_PLACEMENT);
}

TEST(OverlayRuntimeTest, ABuiltInEngineThatIsGivenAnotherFormatFollowsIt) {
  const auto catalog =
      Unwrap(LoadWith("format_version: 1 runtimes { id: 'sglang' rules { "
                      "format: WEIGHT_FORMAT_GGUF } }"));
  const v1::EngineRules& rules =
      catalog->contents()
          .runtimes(Unwrap(catalog->Find(EntryKind::kRuntime, "sglang")))
          .rules();
  EXPECT_TRUE(rules.flash_attention_optional());
  EXPECT_EQ(rules.compute_buffers(), v1::COMPUTE_BUFFERS_GRAPH);
}

}  // namespace

}  // namespace fitmatrix
