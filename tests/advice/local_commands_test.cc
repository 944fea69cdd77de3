// Offload under llama.cpp and Ollama, and the files that commands load.

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/advice/command_lines.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(ExpertOffloadTest, ASplitIsByMemoryAndNotByLayers) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "gpt-oss-120b" hardware: "rtx-3090-24gb" quant: "MXFP4"
      options { device_count: 2 })");
  const v1::Evaluation& evaluation = report.evaluation();
  ASSERT_EQ(evaluation.devices_size(), 2);
  const int first = evaluation.devices(0).layer_count();
  const int emptied = evaluation.options().cpu_moe_layers();
  // There are 36 layers and the output matrix.
  EXPECT_THAT(CommandTitled(report, "llama.cpp"),
              HasSubstr(absl::StrCat("--n-cpu-moe ", emptied, " -sm layer -ts ",
                                     first, ",", 37 - first)));
  // A layer's experts are 128 x 3 x 2880 x 2880 weights of 4.25 bits.
  constexpr double kExpertGib = 128.0 * 3 * 2880 * 2880 * 4.25 / 8 / (1 << 30);
  EXPECT_LT((first - emptied) * kExpertGib, 22);
  EXPECT_LT((36 - first) * kExpertGib, 22);
}

v1::EvaluateResponse UnderOllama(const std::string& model,
                                 const std::string& hardware,
                                 const std::string& options = "") {
  return ReportOn(absl::StrCat("model: '", model, "' hardware: '", hardware,
                               "' options { runtime: 'ollama' ", options,
                               " }"));
}

TEST(OllamaCommandsTest, LeaveExpertsToItsOwnFit) {
  const auto report = UnderOllama("gpt-oss-120b", "rtx-4090-24gb");
  const v1::Options& placed = report.evaluation().options();
  EXPECT_GT(placed.cpu_moe_layers(), 0);
  const std::string command = CommandTitled(report, "Ollama");
  EXPECT_THAT(command,
              AllOf(HasSubstr("ollama run"), Not(HasSubstr("num_gpu"))));
  EXPECT_EQ(CommandTitled(
                UnderOllama(
                    "gpt-oss-120b", "rtx-4090-24gb",
                    absl::StrCat("gpu_layers: ", placed.gpu_layers(),
                                 " cpu_moe_layers: ", placed.cpu_moe_layers())),
                "Ollama"),
            command);
}

TEST(OllamaCommandsTest, PinAPlacementThatItWouldNotChoose) {
  EXPECT_THAT(CommandTitled(UnderOllama("gpt-oss-120b", "rtx-4090-24gb",
                                        "cpu_moe_layers: 36"),
                            "Ollama"),
              AllOf(HasSubstr("LLAMA_ARG_N_CPU_MOE=36 ollama serve"),
                    HasSubstr("'PARAMETER num_gpu 37'")));
  EXPECT_THAT(CommandTitled(UnderOllama("llama3.3:70b-instruct-q4_K_M",
                                        "rtx-4090-24gb", "gpu_layers: 20"),
                            "Ollama"),
              HasSubstr("'PARAMETER num_gpu 20'"));
}

TEST(OllamaCommandsTest, PinTheMicroBatchThatItWouldRaise) {
  const auto report = UnderOllama("llama3.1:8b", "rtx-4090-24gb");
  for (const char* title : {"Ollama", "Ollama (Docker)"}) {
    EXPECT_THAT(CommandTitled(report, title),
                HasSubstr("'PARAMETER num_batch 512'"));
  }
}

TEST(OllamaCommandsTest, EnableTheIntegratedGpusThatItIgnores) {
  for (const v1::Hardware& device :
       AdviceEngine().catalog().contents().hardware()) {
    if (device.memory_kind() != v1::MEMORY_KIND_UNIFIED) continue;
    const bool ignored = device.vendor() != "Apple" &&
                         device.vendor() != "NVIDIA" &&
                         device.compute_capability() != "gfx1151";
    if (device.vendor() == "Apple" && device.id() != "m4-10c-16gb") continue;
    const std::string command = CommandTitled(
        UnderOllama("llama3.2:1b-instruct-q4_K_M", device.id()), "Ollama");
    EXPECT_NE(command, "") << device.id();
    EXPECT_EQ(absl::StrContains(command, "OLLAMA_IGPU_ENABLE=1"), ignored)
        << device.id();
  }
}

TEST(OllamaCommandsTest, OnlyItsListedFamiliesServeOneUser) {
  const auto refusal = [](const std::string& model) {
    return EvaluationOf(ParseText<v1::EvaluateRequest>(model + R"(
        hardware: "h200-141gb" quant: "Q4_K_M"
        options { runtime: "ollama" concurrency: 4 })"))
        .reason()
        .code();
  };
  for (const std::string model :
       {"qwen3-vl-8b-instruct", "qwen3.5-9b", "qwen3-coder-next", "lfm2-8b-a1b",
        "nvidia-nemotron-nano-9b-v2"}) {
    EXPECT_EQ(refusal("model: '" + model + "'"), v1::REASON_CODE_CONCURRENCY)
        << model;
  }
  for (const std::string model : {"granite-4.0-h-small", "ai21-jamba-mini-1.7",
                                  "kimi-linear-48b-a3b-instruct"}) {
    EXPECT_EQ(refusal("model: '" + model + "'"), v1::REASON_CODE_UNSPECIFIED)
        << model;
  }
  EXPECT_EQ(refusal(R"(custom_model {
                parameter_count: 8000000000
                weights_file { quant: "Q4_K_M" total_bytes: 5000000000
                               architecture: "qwen3vl" } })"),
            v1::REASON_CODE_CONCURRENCY);
}

TEST(UsersFileTest, ANamedRepositoryIsTheOneThatIsLoaded) {
  const auto command = [](const std::string& model, const std::string& title,
                          const std::string& more = "") {
    return CommandTitled(
        ReportOn("hardware: 'h100-sxm-80gb' model: '" + model + "' " + more),
        title);
  };
  const std::string tagged = "hf.co/acme/Qwen3-8B-GGUF:Q5_K_M";
  EXPECT_THAT(command(tagged, "llama.cpp"),
              HasSubstr("-hf acme/Qwen3-8B-GGUF:Q5_K_M "));
  EXPECT_THAT(command(tagged, "Ollama"), HasSubstr("'FROM " + tagged + "'"));
  EXPECT_THAT(command("https://huggingface.co/acme/Qwen3-8B-GGUF/blob/main/"
                      "Qwen3-8B-UD-Q4_K_XL.gguf",
                      "llama.cpp"),
              HasSubstr("-hf acme/Qwen3-8B-GGUF:UD-Q4_K_XL "));
  EXPECT_THAT(command("acme/Qwen3-8B-FP8-dynamic", "vLLM"),
              HasSubstr("vllm serve acme/Qwen3-8B-FP8-dynamic "));
  // The estimate is at the quant that it was released in.
  EXPECT_THAT(command("acme/gpt-oss-20b-GGUF:F16", "llama.cpp"),
              HasSubstr("-hf acme/gpt-oss-20b-GGUF:F16 "));
  // These are not known to be in that repository.
  EXPECT_THAT(command(tagged, "llama.cpp", "quant: 'Q8_0'"),
              AllOf(HasSubstr("-hf "), Not(HasSubstr("acme"))));
  EXPECT_THAT(command("acme/Qwen3-8B-GGUF", "llama.cpp"),
              AllOf(HasSubstr("-hf "), Not(HasSubstr("acme"))));
}

TEST(UsersFileTest, ALocalPathIsLoadedAtItsOwnQuant) {
  const auto report = [](const std::string& model, const std::string& quant) {
    return ReportOn("custom_model { parameter_count: 8000000000 " + model +
                    "} hardware: 'h100-sxm-80gb' quant: '" + quant + "'");
  };
  const std::string gguf = R"(local_path: "/my models/a.gguf"
      weights_file { quant: "Q4_K_M" total_bytes: 5000000000 })";
  const auto own = report(gguf, "Q4_K_M");
  EXPECT_THAT(CommandTitled(own, "llama.cpp"),
              HasSubstr("llama-server -m '/my models/a.gguf' -c "));
  EXPECT_THAT(CommandTitled(own, "LM Studio"),
              HasSubstr("lms import --symbolic-link '/my models/a.gguf'"));
  EXPECT_EQ(CommandTitled(own, "llama.cpp (Docker)"), "");
  EXPECT_THAT(report(gguf, "Q8_0").commands(), IsEmpty());

  const auto folder = report("local_path: '/my models/b'", "BF16");
  EXPECT_THAT(CommandTitled(folder, "vLLM"),
              HasSubstr("vllm serve '/my models/b' "));
  EXPECT_EQ(CommandTitled(folder, "llama.cpp"), "");
  // A second line would be an instruction in a Modelfile.
  EXPECT_THAT(report(R"(local_path: "/a\nb")", "BF16").commands(), IsEmpty());
}

TEST(RefusalOrderTest, TheHardwareComesBeforeTheModelAndThatBeforeTheQuant) {
  const auto reason = [](const std::string& model,
                         const std::string& hardware) {
    return EvaluationOf(ParseText<v1::EvaluateRequest>(
                            "model: '" + model + "' hardware: '" + hardware +
                            "' quant: 'Q4_K_M' options { runtime: 'mlx' }"))
        .reason();
  };
  EXPECT_THAT(reason("qwen3-32b", "4090").message(),
              HasSubstr("MLX needs a Mac"));
  EXPECT_EQ(reason("falcon-7b-instruct", "4090").code(),
            v1::REASON_CODE_RUNTIME_HARDWARE);
  EXPECT_EQ(reason("falcon-7b-instruct", "m4-10c-32gb").code(),
            v1::REASON_CODE_MODEL_RUNTIME);
  EXPECT_EQ(reason("qwen3-32b", "m4-10c-32gb").code(),
            v1::REASON_CODE_QUANT_RUNTIME);
}

}  // namespace
}  // namespace fitmatrix
