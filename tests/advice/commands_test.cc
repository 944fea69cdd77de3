#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/advice/commands/shell.h"
#include "engine/advice/evaluated_cell.h"
#include "tests/advice/command_lines.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

bool NamesAnArtifact(const v1::Model& model, const std::string& command) {
  for (const v1::Artifact& artifact : model.artifacts()) {
    const std::string& location = artifact.location();
    if (absl::StrContains(command, location.substr(0, location.find('{')))) {
      return true;
    }
  }
  return false;
}

TEST(CommandsTest, AllParseAndPinTheEstimate) {
  std::string script;
  std::set<std::string> titles;
  ForRandomReports(600, [&](const auto&, const v1::EvaluateResponse& report) {
    const v1::Evaluation& own = report.evaluation();
    const v1::Options& options = own.options();
    if (!Runs(own.fit())) {
      EXPECT_THAT(report.commands(), IsEmpty());
    } else if (own.published_file_known() && options.runtime() == "ollama") {
      EXPECT_THAT(report.commands(), Not(IsEmpty()));
    }
    for (const v1::Command& command : report.commands()) {
      SCOPED_TRACE(command.command());
      titles.insert(command.title());
      absl::StrAppend(&script, command.command(), "\n");
      EXPECT_TRUE(NamesAnArtifact(report.model(), command.command()));
      if (command.runtime() == "mlx") continue;
      const bool pooled =
          command.runtime() == "llama.cpp" || command.runtime() == "lmstudio";
      EXPECT_THAT(
          command.command(),
          HasSubstr(absl::StrCat(options.context_tokens() *
                                 (pooled ? options.concurrency() : 1))));
    }
  });
  EXPECT_EQ(titles.size(), 12) << "seven runtimes, five of them in Docker too";
  const ScratchDir dir;
  const ProcessResult result =
      RunProcess({FindProgram("bash"), "-n", dir.Write("commands.sh", script)});
  EXPECT_EQ(result.exit_code, 0) << result.err;
}

TEST(CommandsTest, LlamaCppGetsEverySetting) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "qwen3.5-35b-a3b" hardware: "rtx-3090-24gb" quant: "Q5_K_M"
      options { context_tokens: 8192 concurrency: 3 kv_cache_type: "q8_0"
                device_count: 2 cpu_moe_layers: 7 })");
  // 40 layers and the output matrix; 3 x 8192 tokens. Nearly all of a layer is
  // its experts, so the first card takes the 7 without them and half of the
  // other 33.
  EXPECT_EQ(CommandTitled(report, "llama.cpp"),
            "llama-server -hf unsloth/Qwen3.5-35B-A3B-GGUF:Q5_K_M --no-mmproj "
            "-c 24576 -np 3 -ngl 41 --n-cpu-moe 7 -sm layer -ts 23,18 -fa on "
            "-ctk q8_0 -ctv q8_0 --port 8080 --host 127.0.0.1");
  EXPECT_THAT(CommandTitled(report, "llama.cpp (Docker)"),
              AllOf(HasSubstr("--gpus all -p 127.0.0.1:8080:8080"),
                    HasSubstr("llama.cpp:server-cuda -hf")));
  EXPECT_EQ(CommandTitled(report, "LM Studio"), "");
  EXPECT_THAT(CodesOf(report.command_notes()), Contains("cannot_reproduce"));
}

TEST(CommandsTest, SpeculateOnlyWithADrafterThatExists) {
  const auto command = [](const std::string& speculation) {
    return CommandTitled(
        ReportOn(R"(model: "qwen3-32b" hardware: "rtx-5090-32gb" quant: "Q4_K_M"
                    options { speculation { draft_tokens: 5 )" +
                 speculation + "} }"),
        "llama.cpp");
  };
  EXPECT_THAT(command("draft_model: 'qwen3-0.6b'"),
              AllOf(HasSubstr("--spec-type draft-simple --spec-draft-hf "),
                    HasSubstr("Qwen3-0.6B-GGUF:Q8_0 --spec-draft-n-max 5")));
  EXPECT_THAT(command("method: 'mtp'"),
              AllOf(HasSubstr("llama-server"), Not(HasSubstr("--spec"))));
}

TEST(CommandsTest, LeaveOutTheTowerUnlessThereAreImages) {
  const auto command = [](const std::string& options) {
    return CommandTitled(
        ReportOn(R"(model: "qwen3-vl-8b-instruct" hardware: "h200-141gb"
                    quant: "BF16" options { runtime: "vllm" )" +
                 options + "}"),
        "vLLM");
  };
  EXPECT_THAT(command(""), HasSubstr("--language-model-only"));
  EXPECT_THAT(command("image_count: 3"),
              AllOf(HasSubstr(R"(--limit-mm-per-prompt '{"image":3}')"),
                    Not(HasSubstr("--language-model-only"))));
}

TEST(CommandsTest, LimitOldPromptsCachesToTheHostMemoryThatIsLeft) {
  const auto report = [](const std::string& gib) {
    return ReportOn(
        R"(model: "qwen3-8b" hardware: "rtx-4090-24gb" quant: "Q4_K_M"
                       options { host_memory_gib: )" +
        gib + "}");
  };
  const v1::EvaluateResponse small = report("4");
  const double spare_gib = 4 - small.evaluation().memory().host_needed_gib();
  EXPECT_THAT(CommandTitled(small, "llama.cpp"),
              HasSubstr(absl::StrCat("--cache-ram ",
                                     static_cast<int>(1024 * spare_gib), " ")));
  EXPECT_THAT(CommandTitled(report("32"), "llama.cpp"),
              Not(HasSubstr("--cache-ram")));
}

TEST(CommandsTest, OllamaSettingsGoToItsServer) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb" quant: "Q4_K_M"
      options { concurrency: 2 kv_cache_type: "q8_0" })");
  EXPECT_THAT(CommandTitled(report, "Ollama"),
              AllOf(HasSubstr("OLLAMA_NUM_PARALLEL=2 OLLAMA_FLASH_ATTENTION=1 "
                              "OLLAMA_KV_CACHE_TYPE=q8_0 ollama serve"),
                    HasSubstr("'PARAMETER num_ctx 16384'")));
}

TEST(CommandsTest, ServingEnginesSplitAsEstimated) {
  const auto report = [](int count) {
    return ReportOn(absl::StrCat(
        R"(model: "llama-3.3-70b-instruct" hardware: "h200-141gb" quant: "BF16"
           options { concurrency: 8 kv_cache_type: "fp8" device_count: )",
        count, "}"));
  };
  EXPECT_THAT(CommandTitled(report(2), "vLLM"),
              HasSubstr("--max-model-len 16384 --max-num-seqs 8 "
                        "--gpu-memory-utilization 0.92 --kv-cache-dtype fp8 "
                        "--tensor-parallel-size 2 --port 8000"));
  EXPECT_THAT(CommandTitled(report(2), "SGLang"),
              HasSubstr("--kv-cache-dtype fp8_e4m3 --tp-size 2"));
  // Three does not divide 64 heads.
  EXPECT_THAT(CommandTitled(report(3), "vLLM"),
              HasSubstr("--pipeline-parallel-size 3"));
}

TEST(CommandsTest, EveryRuntimeIsToldAStatedMicroBatch) {
  const auto command = [](const std::string& title, const std::string& setup,
                          int tokens = 1024) {
    return CommandTitled(
        ReportOn(absl::StrCat("model: 'qwen3-8b' ", setup,
                              " options { micro_batch_tokens: ", tokens, " }")),
        title);
  };
  const std::string gguf = "hardware: 'h200-141gb' quant: 'Q4_K_M'";
  EXPECT_THAT(command("llama.cpp", gguf), HasSubstr("-ngl all -ub 1024 "));
  EXPECT_THAT(command("llama.cpp", gguf, 4096),
              HasSubstr(" -b 4096 -ub 4096 "));
  EXPECT_THAT(command("Ollama", gguf), HasSubstr("'PARAMETER num_batch 1024'"));
  EXPECT_THAT(command("Ollama (Docker)", gguf),
              HasSubstr("'PARAMETER num_batch 1024'"));
  EXPECT_EQ(command("LM Studio", gguf), "") << "it cannot be told";
  const std::string whole = "hardware: 'h200-141gb' quant: 'BF16'";
  EXPECT_THAT(command("vLLM", whole),
              HasSubstr("--max-num-batched-tokens 1024"));
  EXPECT_THAT(command("SGLang", whole),
              HasSubstr("--chunked-prefill-size 1024"));
  EXPECT_THAT(command("MLX", "hardware: 'm4-10c-32gb' quant: 'MLX-4bit'"),
              HasSubstr("--prefill-step-size 1024"));
}

TEST(CommandsTest, ADefaultMicroBatchGrowsToHoldEveryUser) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "llama3.2:1b" hardware: "h200-141gb" quant: "BF16"
      options { runtime: "vllm" context_tokens: 1024 concurrency: 3000 })");
  EXPECT_EQ(report.evaluation().options().micro_batch_tokens(), 3000);
  EXPECT_THAT(CommandTitled(report, "vLLM"),
              HasSubstr("--max-num-seqs 3000 --max-num-batched-tokens 3000"));
}

v1::EvaluateResponse ReportWithArtifact(const std::string& location,
                                        bool split) {
  auto request = ParseText<v1::EvaluateRequest>(R"(
      custom_model { parameter_count: 8000000000
                     artifacts { kind: ARTIFACT_KIND_GGUF quants: "Q4_K_M" } }
      hardware: "rtx-4090-24gb" quant: "Q4_K_M")");
  v1::Artifact* artifact = request.mutable_custom_model()->mutable_artifacts(0);
  artifact->set_location(location);
  if (split) artifact->add_split_quants("Q4_K_M");
  return Unwrap(AdviceEngine().Evaluate(request));
}

TEST(CommandsTest, OllamaIsNotSentToASplitFile) {
  const v1::EvaluateResponse report = ReportWithArtifact("acme/big", true);
  EXPECT_THAT(CommandTitled(report, "llama.cpp"), HasSubstr("acme/big:Q4_K_M"));
  EXPECT_EQ(CommandTitled(report, "Ollama"), "");
  EXPECT_THAT(CodesOf(report.command_notes()), Contains("split_file"));
}

TEST(CommandsTest, NoFileIsInvented) {
  const v1::EvaluateResponse report = ReportOn(R"(
      custom_model { name: "Acme 8B" parameter_count: 8000000000 }
      hardware: "rtx-4090-24gb")");
  EXPECT_THAT(report.commands(), IsEmpty());
  EXPECT_THAT(CodesOf(report.command_notes()), Contains("no_published_file"));
}

TEST(ShellQuoteTest, TheShellHandsBackTheSameWords) {
  ShellLine line;
  line.Words("printf", "[%s]");
  std::string expected;
  for (const char* word :
       {"plain/name:Q4_K_M", "", "two words", "it's", "$HOME", "`echo x`",
        "a;b&c", "*", "~", "x\ny", "\\", "é"}) {
    line.Words(word);
    absl::StrAppend(&expected, "[", word, "]");
  }
  EXPECT_EQ(RunProcess({FindProgram("sh"), "-c", line.text()}).out, expected);
}

// The server reads its flags in order and stops at the first bad one, so
// reaching a last --version shows that it took them all. It is given no
// repository, and so downloads nothing.
TEST(CommandsTest, TheRealLlamaServerTakesTheFlags) {
  const std::string server = FindProgram("llama-server");
  if (server.empty()) GTEST_SKIP() << "llama-server is not on PATH";
  const ScratchDir dir;
  for (const char* setup : {
           "hardware: 'rtx-4090-24gb'",
           "hardware: 'rtx-3060-12gb' options { kv_cache_type: 'q4_0' "
           "micro_batch_tokens: 4096 }",
           "hardware: 'rtx-3090-24gb' options { device_count: 2 concurrency: 4 "
           "kv_cache_type: 'q8_0' }",
           "hardware: 'rtx-4090-24gb' options { gpu_layers: 20 "
           "flash_attention: false }",
           "hardware: 'cpu-ryzen-9-9950x-ddr5-64gb'",
           "hardware: 'rtx-4090-24gb' options { host_memory_gib: 4 speculation "
           "{ draft_model: 'qwen3-0.6b' } }",
       }) {
    const std::string command =
        CommandTitled(ReportOn(absl::StrCat(
                          "model: 'qwen3-30b-a3b' quant: 'Q4_K_M' ", setup)),
                      "llama.cpp");
    SCOPED_TRACE(absl::StrCat(setup, ": ", command));
    std::vector<std::string> argv = absl::StrSplit(command, ' ');
    ASSERT_GT(argv.size(), 3);
    ASSERT_EQ(argv[1], "-hf");
    argv[0] = server;
    argv[1] = "-m";
    argv[2] = dir.PathOf("missing.gguf");
    argv.emplace_back("--version");
    const ProcessResult result = RunProcess(argv);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    argv.insert(argv.end() - 1, {"-ctk", "fp8"});
    EXPECT_NE(RunProcess(argv).exit_code, 0) << "a bad flag went unnoticed";
  }
}

}  // namespace
}  // namespace fitmatrix
