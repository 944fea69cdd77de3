#include <string>
#include <utility>

#include "engine/advice/evaluated_cell.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

v1::Improvement ImprovementFor(const std::string& request,
                               const std::string& code) {
  const v1::EvaluateResponse report = ReportOn(request);
  for (const v1::Improvement& improvement : report.improvements()) {
    if (improvement.code() == code) return improvement;
  }
  ADD_FAILURE() << "no " << code << " in "
                << ::testing::PrintToString(CodesOf(report.improvements()));
  return {};
}

TEST(ImprovementsTest, EachImprovesAndCanBeAskedFor) {
  int count = 0;
  ForRandomReports(400, [&](const v1::EvaluateRequest& request,
                            const v1::EvaluateResponse& report) {
    const v1::Evaluation& before = report.evaluation();
    for (const v1::Improvement& improvement : report.improvements()) {
      SCOPED_TRACE(improvement.message());
      ++count;
      const v1::Evaluation& after = improvement.evaluation();
      EXPECT_TRUE(Runs(after.fit()));
      EXPECT_TRUE(after.fit() < before.fit() ||
                  after.verdict() < before.verdict() ||
                  after.speed().ttft_ms() < before.speed().ttft_ms() / 1.19 ||
                  after.score() > before.score() ||
                  DecodeOf(after) > 1.05 * DecodeOf(before));
      EXPECT_THAT(improvement.changed_fields(), Not(IsEmpty()));
      if (improvement.code() == "other_quant") {
        EXPECT_EQ(after.quant(), report.recommended_quant());
      }
      v1::EvaluateRequest follow = request;
      follow.set_quant(after.quant());
      *follow.mutable_options() = after.options();
      const v1::Evaluation followed = EvaluationOf(follow);
      EXPECT_EQ(followed.fit(), after.fit());
      EXPECT_NEAR(DecodeOf(followed), DecodeOf(after), 0.01 * DecodeOf(after));
    }
  });
  EXPECT_GT(count, 100);
}

TEST(ImprovementsTest, ANearMissGetsTheMildestCacheFirst) {
  // 17.3 GiB of weights and 6 GiB of cache, which q8_0 brings to 3.2.
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "qwen3-coder-30b-a3b-instruct" hardware: "rtx-4090-24gb"
      quant: "Q4_K_M" workload: "agentic-coding")");
  ASSERT_THAT(report.improvements(), Not(IsEmpty()));
  const v1::Improvement& first = report.improvements(0);
  EXPECT_EQ(first.evaluation().fit(), v1::FIT_RUNS_WELL);
  EXPECT_EQ(first.evaluation().options().kv_cache_type(), "q8_0");
  EXPECT_THAT(first.changed_fields(), ElementsAre("options.kv_cache_type"));
  EXPECT_THAT(CodesOf(report.improvements()), Contains("less_context"));
  EXPECT_THAT(CodesOf(report.improvements()), Not(Contains("more_devices")));
}

TEST(ImprovementsTest, OffloadsExpertsWhereTheRuntimeStoodInTheWay) {
  const v1::Improvement step = ImprovementFor(
      R"(model: "qwen3-30b-a3b" hardware: "rtx-3060-12gb" quant: "Q4_K_M"
         options { runtime: "lmstudio" context_tokens: 32768 cached_tokens: 24000 })",
      "expert_offload");
  EXPECT_EQ(step.evaluation().options().runtime(), "llama.cpp");
}

TEST(ImprovementsTest, SpeculationThatSlowsDecodeIsSaidAndUndone) {
  const auto report_at = [](const std::string& acceptance) {
    return ReportOn(
        "model: 'qwen3.6-27b' hardware: 'rtx-5090-32gb' quant: 'Q4_K_M' "
        "options { speculation { acceptance_rate: " +
        acceptance + " } }");
  };
  const v1::EvaluateResponse slow = report_at("0.01");
  EXPECT_THAT(CodesOf(slow.limits()), Contains("speculation_slowdown"));
  EXPECT_THAT(CodesOf(slow.improvements()), Contains("no_speculation"));
  const v1::EvaluateResponse fast = report_at("0.9");
  EXPECT_THAT(CodesOf(fast.limits()),
              ::testing::Not(Contains("speculation_slowdown")));
  EXPECT_THAT(CodesOf(fast.commands(0).notes()), Contains("needs_mtp_file"));
}

TEST(ImprovementsTest, UndoesAMicroBatchThatDoesNotFit) {
  // 6.1 GiB of weights leave no room for buffers of 32 times the usual size.
  const v1::Improvement step = ImprovementFor(
      R"(model: "llama-3.1-8b-instruct" hardware: "rtx-3060-12gb" quant: "Q6_K"
         options { micro_batch_tokens: 16384 host_memory_gib: 0 })",
      "default_micro_batch");
  EXPECT_EQ(step.evaluation().fit(), v1::FIT_RUNS_WELL);
  EXPECT_THAT(step.changed_fields(), ElementsAre("options.micro_batch_tokens"));
}

TEST(ImprovementsTest, MendsWhatCannotRun) {
  const std::string setup =
      R"(model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb" )";
  ImprovementFor(setup + "quant: 'MLX-4bit'", "other_quant");
  ImprovementFor(setup + "options { runtime: 'mlx' }", "other_runtime");
  ImprovementFor(setup + "quant: 'Q4_K_M' options { kv_cache_type: 'fp8' }",
                 "default_cache");
  ImprovementFor(setup + "quant: 'Q4_K_M' options { gpu_layers: 3 }",
                 "automatic_placement");
  ImprovementFor(setup + "quant: 'Q4_K_M' options { concurrency: 64 }",
                 "fewer_users");
  EXPECT_EQ(ImprovementFor(setup + "options { context_tokens: 200000 "
                                   "prompt_tokens: 150000 }",
                           "less_context")
                .evaluation()
                .options()
                .context_tokens(),
            131072);
}

TEST(ImprovementsTest, HostMemoryHasItsPrice) {
  // 59 GiB of weights, 20 of them on the card, need 48 GiB in place of 32.
  const v1::Improvement added = ImprovementFor(
      "model: 'gpt-oss-120b' hardware: '4090 + 32GB RAM'", "more_host_memory");
  EXPECT_TRUE(added.purchase());
  EXPECT_NEAR(added.cost(), 16 * 19.73, 0.01);
  // Three cards need a workstation. One that is bought comes with 128 GiB, but
  // this one has 16, and needs 48.
  EXPECT_NEAR(
      ImprovementFor(
          "model: 'gpt-oss-120b' hardware: '3x RTX 3060 12GB + 16GB RAM'",
          "more_host_memory")
          .cost(),
      32 * 6.22, 0.01);
  // A desktop's memory is too slow for 22 billion active weights.
  const v1::Improvement moved = ImprovementFor(
      "model: 'qwen3-235b-a22b' hardware: '4090' workload: 'chat'",
      "more_host_memory");
  EXPECT_EQ(moved.evaluation().options().host_bandwidth_gb_per_second(), 204.8);
  EXPECT_EQ(moved.evaluation().verdict(), v1::VERDICT_OFFLOAD);
  EXPECT_EQ(moved.cost(), 2499);
}

TEST(ImprovementsTest, FreeGainsAreFound) {
  ImprovementFor("model: 'gpt-oss-120b' hardware: '4090'",
                 "larger_micro_batch");
  EXPECT_EQ(ImprovementFor("model: 'llama3.3:70b' hardware: 'RTX A6000'",
                           "speculation")
                .evaluation()
                .options()
                .speculation()
                .draft_model(),
            "llama-3.2-1b-instruct");
  EXPECT_EQ(
      ImprovementFor("model: 'qwen3.6-35b-a3b' hardware: 'm4-pro-20c-48gb'",
                     "faster_quant")
          .evaluation()
          .quant(),
      "MLX-4bit");
}

TEST(ImprovementsTest, NothingThatStaysSaturatedIsAdvised) {
  for (const char* request :
       {"model: 'llama3.3:70b' hardware: 'h100-sxm-80gb' options { traffic { "
        "requests_per_second: 0.3 } }",
        "model: 'llama3.1:8b' hardware: '4090' options { traffic { "
        "requests_per_second: 2 } }"}) {
    const v1::EvaluateResponse report = ReportOn(request);
    ASSERT_TRUE(report.evaluation().serving().saturated()) << request;
    EXPECT_GT(report.upgrades_size() + report.improvements_size(), 0)
        << request;
    const auto expect_keep_up = [](const auto& steps) {
      for (const auto& step : steps)
        EXPECT_FALSE(step.evaluation().serving().saturated());
    };
    expect_keep_up(report.improvements());
    expect_keep_up(report.upgrades());
  }
}

TEST(ImprovementsTest, NothingIsBoughtNeedlesslyOrBlindly) {
  for (const char* request :
       {"model: 'llama3.1:8b' hardware: '4090' quant: 'Q3_K_M'",
        "model: 'qwen3-32b' hardware: '4090' quant: 'Q4_K_M' options { "
        "context_tokens: 40960 }",
        "model: 'llama3.3:70b' hardware: '3090' buyer { currency: 'EUR' "
        "max_cost: 100 }"}) {
    const v1::EvaluateResponse report = ReportOn(request);
    for (const v1::Improvement& step : report.improvements())
      EXPECT_FALSE(step.purchase()) << request << ": " << step.message();
  }
}

TEST(ImprovementsTest, AQuantAndACacheTogetherMakeItFit) {
  // 16.4 GiB of weights and 10 of cache, which q8_0 brings to 5.3.
  const v1::Improvement step = ImprovementFor(
      "model: 'qwen3-32b' hardware: '4090' options { context_tokens: 40960 }",
      "quant_and_cache");
  EXPECT_EQ(step.evaluation().options().kv_cache_type(), "q8_0");
  EXPECT_EQ(step.evaluation().verdict(), v1::VERDICT_RUNS_WELL);
}

TEST(NextStepTest, GoesFromWhatIsFreeToWhatIsBought) {
  const std::pair<const char*, const char*> cases[] = {
      {"model: 'llama3.1:8b' hardware: '4090'", "start"},
      {"model: 'llama3.1:8b' hardware: '4090' quant: 'MLX-4bit'",
       "other_quant"},
      {"model: 'qwen3-32b' hardware: '4090' options { concurrency: 8 }",
       "less_context"},
      {"model: 'gpt-oss-120b' hardware: '4090 + 32GB RAM'", "more_host_memory"},
      {"model: 'llama3.3:70b' hardware: 'rtx-3060-12gb'", "upgrade"},
      {"model: 'llama3.3:70b' hardware: 'rtx-3060-12gb' buyer { max_cost: 100 "
       "}",
       "other_model"}};
  for (const auto& [request, code] : cases)
    EXPECT_EQ(ReportOn(request).next_step().code(), code) << request;
}

TEST(ImprovementsTest, AGoodSetupNeedsNone) {
  EXPECT_THAT(
      ReportOn(R"(model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb")")
          .improvements(),
      IsEmpty());
}

}  // namespace
}  // namespace fitmatrix
