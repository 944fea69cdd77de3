// What vLLM, SGLang and TensorRT-LLM need in order to start. Expected flags are
// from their recipes and documentation.

#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/advice/evaluated_cell.h"
#include "tests/advice/command_lines.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// The number after `flag`. REQUIRES: there is one.
double FlagNumber(const std::string& command, const std::string& flag) {
  return std::stod(command.substr(command.find(flag + " ") + flag.size()));
}

v1::EvaluateResponse ServedOn(const std::string& model,
                              const std::string& hardware,
                              const std::string& options,
                              const std::string& quant = "") {
  return ReportOn(absl::StrCat("model: '", model, "' hardware: '", hardware,
                               "' quant: '", quant, "' options { ", options,
                               " }"));
}

TEST(ServingCommandsTest, NameEachRuntimesOwnParsers) {
  const auto report =
      ServedOn("qwen3-8b", "h100-sxm-80gb", "runtime: 'vllm'", "BF16");
  EXPECT_THAT(CommandTitled(report, "vLLM"),
              HasSubstr("--enable-auto-tool-choice --tool-call-parser hermes "
                        "--reasoning-parser qwen3"));
  EXPECT_THAT(CommandTitled(report, "SGLang"),
              HasSubstr("--tool-call-parser qwen --reasoning-parser qwen3"));
  EXPECT_THAT(CommandTitled(report, "TensorRT-LLM"),
              HasSubstr("--tool_parser qwen3 --reasoning_parser qwen3"));
  EXPECT_THAT(CommandTitled(ServedOn("qwen3-coder-30b-a3b-instruct",
                                     "h100-sxm-80gb", "runtime: 'vllm'"),
                            "vLLM"),
              AllOf(HasSubstr("--tool-call-parser qwen3_coder"),
                    Not(HasSubstr("--reasoning-parser"))));
}

TEST(ServingCommandsTest, SayWhereNoParserIsKnown) {
  const auto llama =
      ServedOn("llama3.1:8b", "h100-sxm-80gb", "runtime: 'vllm'", "BF16");
  EXPECT_THAT(NotesOnCommand(llama, "vLLM"), IsEmpty());
  EXPECT_THAT(NotesOnCommand(llama, "TensorRT-LLM"),
              Contains("no_tool_parser"));
  const auto exaone =
      ServedOn("exaone-4.0-32b", "h200-141gb", "runtime: 'vllm'", "BF16");
  EXPECT_THAT(CommandTitled(exaone, "vLLM"), Not(HasSubstr("tool")));
  EXPECT_THAT(
      NotesOnCommand(exaone, "vLLM"),
      AllOf(Contains("no_tool_parser"), Contains("no_reasoning_parser")));
}

// A slip in a format's name would otherwise only lose a flag.
TEST(ServingCommandsTest, EveryFormatHasAModelAndAParser) {
  const v1::CatalogFile& catalog = AdviceEngine().catalog().contents();
  std::set<std::string> of_models = {"tools ", "reasoning "};
  std::set<std::string> of_runtimes = of_models;
  for (const v1::Model& model : catalog.models()) {
    of_models.insert("tools " + model.tool_call_format());
    of_models.insert("reasoning " + model.reasoning_format());
  }
  for (const v1::Runtime& runtime : catalog.runtimes()) {
    const auto add = [&](const std::string& kind, const auto& parsers) {
      for (const v1::OutputParser& parser : parsers) {
        for (const std::string& format : parser.formats())
          of_runtimes.insert(kind + format);
      }
    };
    add("tools ", runtime.launch().tool_call_parsers());
    add("reasoning ", runtime.launch().reasoning_parsers());
  }
  EXPECT_EQ(of_models, of_runtimes);
}

TEST(ServingCommandsTest, PermitRemoteCodeOnlyWhereItIsNeededAndSaySo) {
  const auto kimi =
      ServedOn("kimi-k2.5", "h200-141gb", "runtime: 'vllm' device_count: 8");
  EXPECT_THAT(CommandTitled(kimi, "vLLM"), HasSubstr("--trust-remote-code"));
  ForRandomReports(200, [](const auto&, const v1::EvaluateResponse& report) {
    for (const v1::Command& command : report.commands()) {
      const bool permits = absl::StrContains(command.command(), "--trust");
      EXPECT_TRUE(report.model().needs_remote_code() || !permits);
      EXPECT_EQ(absl::c_linear_search(CodesOf(command.notes()), "remote_code"),
                permits);
    }
  });
}

TEST(ServingCommandsTest, KeepBlockScaledExpertsWhole) {
  // An eighth of a width of 1,536 is not a multiple of 128, but a quarter is.
  const auto command = [](const std::string& count) {
    return CommandTitled(
        ServedOn("minimax-m2.5", "h100-sxm-80gb",
                 "runtime: 'vllm' device_count: " + count, "FP8"),
        "vLLM");
  };
  EXPECT_THAT(command("8"), HasSubstr("--enable-expert-parallel"));
  EXPECT_THAT(command("4"), AllOf(HasSubstr("--tensor-parallel-size 4"),
                                  Not(HasSubstr("--enable-expert-parallel"))));
}

TEST(ServingCommandsTest, TheEstimateHasTheCacheThatTheModelRequires) {
  const std::string options = "runtime: 'vllm' device_count: 4 ";
  const auto report = ServedOn("deepseek-v4-flash", "h200-141gb", options);
  EXPECT_EQ(report.evaluation().options().kv_cache_type(), "fp8");
  EXPECT_THAT(CommandTitled(report, "vLLM"),
              HasSubstr("--kv-cache-dtype fp8 --block-size 256"));
  EXPECT_THAT(NotesOnCommand(report, "vLLM"), Contains("required_cache"));
  EXPECT_THAT(CommandTitled(report, "SGLang"), HasSubstr("dtype fp8_e4m3"));
  const auto stated = ServedOn("deepseek-v4-flash", "h200-141gb",
                               options + "kv_cache_type: 'fp8'");
  EXPECT_EQ(report.evaluation().memory().kv_cache_gib(),
            stated.evaluation().memory().kv_cache_gib());
  EXPECT_EQ(report.evaluation().score(), stated.evaluation().score());
}

TEST(ServingCommandsTest, TheEstimateHasTheBlockThatTheModelRequires) {
  const auto at = [](const std::string& tokens) {
    return ServedOn("minimax-m3", "b200-180gb",
                    "runtime: 'vllm' device_count: 8 context_tokens: " + tokens,
                    "BF16");
  };
  const auto report = at("8193");
  EXPECT_THAT(CommandTitled(report, "vLLM"), HasSubstr("--block-size 128"));
  // Both take 65 blocks. The index of keys is not in blocks.
  const double gib = at("8320").evaluation().memory().kv_cache_gib();
  EXPECT_NEAR(report.evaluation().memory().kv_cache_gib(), gib, gib / 1000);
}

TEST(ServingCommandsTest, NoModelIsGivenAFloat16ThatItRefuses) {
  EXPECT_THAT(
      CommandTitled(ServedOn("qwen3-4b", "t4-16gb", "runtime: 'vllm'", "BF16"),
                    "vLLM"),
      HasSubstr("--dtype half"));
  for (const v1::Hardware& device :
       AdviceEngine().catalog().contents().hardware()) {
    if (device.supports_bf16() || device.compute_capability().empty()) continue;
    for (const char* model :
         {"gemma-2-2b-it", "gemma-3-1b-it", "gemma-3-4b-it", "glm-4-9b-0414"}) {
      auto request = ParseText<v1::EvaluateRequest>(
          "quant: 'BF16' options { runtime: 'vllm' }");
      request.set_model(model);
      request.set_hardware(device.id());
      EXPECT_EQ(EvaluationOf(request).fit(), v1::FIT_UNSUPPORTED)
          << model << " on " << device.id();
    }
  }
}

// vLLM's log on an RTX 4090 has 23.13 of 23.52 GiB free at its start.
TEST(ServingCommandsTest, TheShareIsFreeAtTheStartAndHoldsTheRun) {
  constexpr double kTotalGib = 23.52;
  constexpr double kFreeGib = 23.13;
  int tight_count = 0;
  for (int context = 11'264; context < 17'000; context += 256) {
    const auto report =
        ServedOn("qwen3-8b", "rtx-4090-24gb",
                 absl::StrCat("runtime: 'vllm' concurrency: 3 context_tokens: ",
                              context),
                 "BF16");
    const v1::Evaluation& evaluation = report.evaluation();
    if (!Runs(evaluation.fit())) break;
    tight_count += evaluation.fit() == v1::FIT_TIGHT ? 1 : 0;
    const double claimed_gib =
        kTotalGib *
        FlagNumber(CommandTitled(report, "vLLM"), "--gpu-memory-utilization");
    EXPECT_LE(claimed_gib, kFreeGib) << context;
    // Its context, of at most 0.5 GiB, is outside the share.
    EXPECT_GE(claimed_gib + 0.5, evaluation.memory().required_gib() -
                                     evaluation.memory().headroom_gib())
        << context;
  }
  EXPECT_GT(tight_count, 5);

  const auto stated = ServedOn("qwen3-8b", "rtx-4090-24gb",
                               "runtime: 'vllm' memory_utilization: 1", "BF16");
  EXPECT_LE(
      FlagNumber(CommandTitled(stated, "vLLM"), "--gpu-memory-utilization"),
      kFreeGib / kTotalGib);
  EXPECT_THAT(NotesOnCommand(stated, "vLLM"), Contains("share_lowered"));
}

TEST(ServingCommandsTest, SglangsShareHoldsATightFit) {
  const std::string options =
      "runtime: 'sglang' concurrency: 3 context_tokens: 15360 ";
  const auto report = ServedOn("qwen3-8b", "rtx-4090-24gb", options, "BF16");
  ASSERT_EQ(report.evaluation().fit(), v1::FIT_TIGHT);
  const double share =
      FlagNumber(CommandTitled(report, "SGLang"), "--mem-fraction-static");
  EXPECT_TRUE(Runs(
      ServedOn("qwen3-8b", "rtx-4090-24gb",
               absl::StrCat(options, "memory_utilization: ", share), "BF16")
          .evaluation()
          .fit()));
}

TEST(ServingCommandsTest, JoinSeveralNodes) {
  const auto report =
      ServedOn("deepseek-r1-0528", "h100-sxm-80gb", "device_count: 64", "FP8");
  // What the program is given, once the shell has the two variables.
  const auto words = [&](const std::string& title) {
    return RunProcess({FindProgram("sh"), "-c",
                       "HEAD_ADDRESS=first NODE_RANK=5; echo " +
                           CommandTitled(report, title)})
        .out;
  };
  EXPECT_THAT(words("vLLM (first node)"),
              HasSubstr("--nnodes 8 --node-rank 0 --master-addr first --port"));
  EXPECT_THAT(
      words("vLLM (each other node)"),
      HasSubstr("--nnodes 8 --node-rank 5 --master-addr first --headless"));
  EXPECT_THAT(
      words("SGLang (each other node)"),
      HasSubstr("--nnodes 8 --node-rank 5 --dist-init-addr first:20000"));
  EXPECT_THAT(
      words("TensorRT-LLM"),
      HasSubstr("srun -N 8 --ntasks 64 --ntasks-per-node=8 --gres=gpu:8 "
                "--mpi=pmix trtllm-llmapi-launch trtllm-serve "));
  EXPECT_EQ(CommandTitled(report, "vLLM (Docker)"), "");
}

TEST(ServingCommandsTest, SayThatARackIsSeveralComputers) {
  const auto notes = [](const std::string& hardware) {
    return CodesOf(
        ServedOn("deepseek-r1-0528", hardware, "device_count: 8", "FP8")
            .command_notes());
  };
  EXPECT_THAT(notes("GB200"), Contains("rack"));
  EXPECT_THAT(notes("b200-180gb"), Not(Contains("rack")));
}

TEST(ServingCommandsTest, DeclineNodesThatCannotBeJoined) {
  for (const auto& report :
       {ServedOn("llama3.3:70b", "h100-sxm-80gb", "device_count: 9", "BF16"),
        ServedOn("llama3.3:70b", "rtx-3090-24gb", "device_count: 12",
                 "Q8_0")}) {
    ASSERT_TRUE(Runs(report.evaluation().fit()));
    EXPECT_THAT(report.commands(), IsEmpty());
    EXPECT_THAT(CodesOf(report.command_notes()), Contains("several_nodes"));
  }
}

}  // namespace
}  // namespace fitmatrix
