#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "catalog/load.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/findings.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

void ExpectTablesAgree(const v1::EvaluateRequest& request,
                       const v1::EvaluateResponse& report) {
  const v1::Evaluation& own = report.evaluation();
  EXPECT_THAT(report.workloads(), Contains(EqualsProto(own)));
  EXPECT_THAT(report.quants(), Contains(EqualsProto(own)));
  v1::EvaluateRequest any_quant = request;
  any_quant.clear_quant();
  const v1::Evaluation recommended = EvaluationOf(any_quant);
  EXPECT_EQ(report.recommended_quant(), recommended.quant());
  EXPECT_THAT(report.quants(), Contains(EqualsProto(recommended)));
  ASSERT_EQ(report.quant_details_size(), report.quants_size());
  for (int i = 0; i < report.quants_size(); ++i) {
    const v1::Evaluation& row = report.quants(i);
    EXPECT_EQ(report.quant_details(i).quant(), row.quant());
    if (row.published_file_known() && row.verdict() <= v1::VERDICT_TIGHT) {
      EXPECT_LE(row.score(), recommended.score());
    }
    if (row.quant() != own.quant() && row.quant() != recommended.quant()) {
      EXPECT_NE(row.fit(), v1::FIT_UNSUPPORTED);
    }
  }
}

void ExpectCurveAgrees(const v1::EvaluateResponse& report) {
  const v1::Evaluation& own = report.evaluation();
  double required_gib = 0;
  for (const v1::ContextPoint& point : report.context_curve()) {
    EXPECT_GE(point.required_gib(), required_gib);
    required_gib = point.required_gib();
    if (point.context_tokens() == own.options().context_tokens()) {
      EXPECT_EQ(point.fit(), own.fit());
      EXPECT_EQ(point.required_gib(), own.memory().required_gib());
    }
  }
}

void ExpectTimelinesAgree(const v1::EvaluateResponse& report) {
  const v1::Evaluation& own = report.evaluation();
  ASSERT_EQ(report.has_warm_timeline(), Runs(own.fit()));
  if (!Runs(own.fit())) return;
  const v1::Timeline& warm = report.warm_timeline();
  const v1::Timeline& cold = report.cold_timeline();
  EXPECT_DOUBLE_EQ(warm.total_ms(),
                   own.speed().ttft_ms() +
                       1000.0 * own.options().output_tokens() / DecodeOf(own));
  EXPECT_EQ(cold.load_ms(), own.speed().cold_start_ms());
  EXPECT_EQ(cold.prefill_ms() > warm.prefill_ms(),
            own.options().cached_tokens() > 0);
  EXPECT_DOUBLE_EQ(cold.total_ms(),
                   cold.load_ms() + cold.prefill_ms() + warm.decode_ms());
}

TEST(ReportTest, AgreesWithItself) {
  ForRandomReports(300, [](const auto& request, const auto& report) {
    ExpectTablesAgree(request, report);
    ExpectCurveAgrees(report);
    ExpectTimelinesAgree(report);
    const v1::Evaluation& own = report.evaluation();
    if (Runs(own.fit())) {
      EXPECT_THAT(report.summary(), HasSubstr(RateText(DecodeOf(own))));
      const double optional_gib =
          own.fit() == v1::FIT_TIGHT ? own.memory().headroom_gib() : 0;
      EXPECT_THAT(
          report.summary(),
          HasSubstr(GibText(own.memory().required_gib() - optional_gib)));
      const v1::Options& options = own.options();
      if (options.concurrency() > 1) {
        EXPECT_THAT(report.summary(),
                    HasSubstr(PluralText(options.concurrency(), "user")));
      }
      if (options.cached_tokens() > 0) {
        EXPECT_THAT(
            report.summary(),
            HasSubstr(CountText(options.cached_tokens()) + " that are cached"));
      }
    }
    EXPECT_THAT(report.limits(), Not(IsEmpty()));
    EXPECT_GE(report.assumptions_size(), own.caveats_size());
    EXPECT_TRUE(!report.commands().empty() || !report.command_notes().empty());
    EXPECT_TRUE(!report.upgrades().empty() || !report.upgrade_notes().empty());
  });
}

TEST(ReportTest, TheQuantTableHasAtMostThreeMinorQuants) {
  const auto catalog = Unwrap(LoadCatalog());
  const auto& quants = catalog->contents().quants();
  ForRandomReports(100, [&](const auto&, const v1::EvaluateResponse& report) {
    int minor_count = 0;
    std::vector<std::string> shown;
    for (const v1::Evaluation& row : report.quants()) {
      minor_count += quants[IndexOfId(quants, row.quant())].minor() ? 1 : 0;
      shown.push_back(row.quant());
    }
    EXPECT_LE(minor_count, 3);
    EXPECT_THAT(shown, Contains(report.evaluation().quant()));
    EXPECT_THAT(shown, Contains(report.recommended_quant()));
  });
}

TEST(ReportTest, EveryCodeIsDocumentedAndEverySentenceWhole) {
  const std::string manual = FileContents(SourcePath("docs/report.md")) +
                             FileContents(SourcePath("docs/advice.md")) +
                             FileContents(SourcePath("docs/commands.md"));
  const auto check = [&](const std::string& code, const std::string& text) {
    EXPECT_THAT(manual, HasSubstr(absl::StrCat("`", code, "`")));
    EXPECT_THAT(text, ContainsRegex("^[A-Za-z0-9]"));
    EXPECT_THAT(text, Not(ContainsRegex(R"(  | \.|\.\.| nan | inf | -[0-9])")));
  };
  const auto check_all = [&](const auto& entries) {
    for (const auto& entry : entries) check(entry.code(), entry.message());
  };
  ForRandomReports(200, [&](const auto&, const v1::EvaluateResponse& report) {
    check(report.verdict().code(), report.summary());
    check_all(report.assumptions());
    check_all(report.limits());
    check_all(report.more_model_notes());
    check(report.next_step().code(), report.next_step().message());
    check_all(report.improvements());
    check_all(report.command_notes());
    check_all(report.upgrade_notes());
    for (const v1::Command& each : report.commands()) check_all(each.notes());
    for (const v1::Upgrade& each : report.upgrades()) check_all(each.reasons());
    for (const v1::Question& each : report.faq()) {
      check(each.code(), each.answer());
    }
  });
}

TEST(ReportTest, SaysWhatWasAssumedAndNotWhatWasGiven) {
  EXPECT_THAT(CodesOf(ReportOn(R"(custom_model { parameter_count: 9000000000 }
                          custom_hardware { memory_gib: 24
                                            bandwidth_gb_per_second: 900 })")
                          .assumptions()),
              IsSupersetOf({"basis_rough", "layout_assumed", "compute_assumed",
                            "quality_estimated", "context_limit_unknown",
                            "default_tokens", "default_runtime"}));
  const auto codes = CodesOf(ReportOn(R"(
      model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb"
      options { runtime: "llama.cpp" context_tokens: 4096 cached_tokens: 0
                prompt_tokens: 100 output_tokens: 100 })")
                                 .assumptions());
  EXPECT_THAT(codes, Not(Contains("default_tokens")));
  EXPECT_THAT(codes, Not(Contains("default_runtime")));
}

TEST(ReportTest, SaysThatFlashAttentionIsOnWhereItCannotBeTurnedOff) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb" quant: "BF16"
      options { runtime: "vllm" flash_attention: false })");
  const auto cache = std::ranges::find(report.assumptions(), "default_cache",
                                       &v1::Finding::code);
  ASSERT_NE(cache, report.assumptions().end());
  EXPECT_THAT(cache->message(), HasSubstr("flash attention on"));
}

TEST(ReportTest, NamesWhatLimitsASetup) {
  const auto limits = [](const std::string& model, const std::string& device) {
    return CodesOf(ReportOn(absl::StrCat("model: '", model, "' hardware: '",
                                         device, "' quant: 'Q4_K_M'"))
                       .limits());
  };
  EXPECT_THAT(limits("llama-3.1-8b-instruct", "rtx-4090-24gb"),
              ElementsAre("none"));
  EXPECT_THAT(limits("llama-3.2-3b-instruct", "t4-16gb"),
              Contains("slow_pcie"));
  EXPECT_THAT(limits("llama-3.3-70b-instruct", "rtx-4090-24gb"),
              IsSupersetOf({"layer_offload", "slow_decode"}));
  EXPECT_THAT(limits("qwen3-30b-a3b", "rtx-3060-12gb"),
              Contains("expert_offload"));
  EXPECT_THAT(limits("llama-3.3-70b-instruct", "dgx-spark-128gb"),
              IsSupersetOf({"memory_bandwidth", "shared_memory"}));
  EXPECT_THAT(limits("llama-2-7b-chat-hf", "rtx-4090-24gb"),
              Contains("context_limit"));
}

TEST(ReportTest, OffloadThatUsesTheHeadroomSaysSo) {
  const auto report = [](int host_gib) {
    return ReportOn(
        absl::StrCat("model: 'qwen3-30b-a3b' hardware: 'rtx-3060-12gb' quant: "
                     "'Q4_K_M' options { host_memory_gib: ",
                     host_gib, " }"));
  };
  EXPECT_THAT(CodesOf(report(8).limits()),
              IsSupersetOf({"tight_memory", "expert_offload"}));
  EXPECT_THAT(CodesOf(report(32).limits()),
              ::testing::Not(Contains("tight_memory")));
}

TEST(ReportTest, AModelThatRunsNowhereIsShownAtItsUsualQuant) {
  const auto quant_for = [](const std::string& request) {
    const v1::EvaluateResponse report =
        ReportOn(request + " hardware: 'jetson-orin-nano-super-8gb'");
    EXPECT_EQ(report.evaluation().fit(), v1::FIT_TOO_LARGE);
    return report.recommended_quant();
  };
  EXPECT_EQ(quant_for("model: 'llama-3.1-405b-instruct'"), "Q4_K_M");
  EXPECT_EQ(quant_for("model: 'gpt-oss-120b'"), "MXFP4");
  // The trouble is its size, not that vLLM loads no GGUF.
  EXPECT_NE(
      quant_for("model: 'llama-3.1-405b-instruct' options { runtime: 'vllm' }"),
      "Q4_K_M");
}

TEST(ReportTest, AUsersFileSizeStaysWithItsQuant) {
  const std::string request =
      "model: 'llama-3.1-8b-instruct' hardware: 'rtx-4090-24gb' quant: 'Q6_K'";
  const v1::EvaluateResponse plain = ReportOn(request);
  const v1::EvaluateResponse own = ReportOn(request + " file_gib: 7");
  ASSERT_EQ(own.quants_size(), plain.quants_size());
  for (int i = 0; i < own.quants_size(); ++i) {
    EXPECT_NEAR(own.quants(i).memory().file_gib(),
                own.quants(i).quant() == "Q6_K"
                    ? 7
                    : plain.quants(i).memory().file_gib(),
                1e-3);
  }
  EXPECT_THAT(CodesOf(own.command_notes()), Contains("own_file"));
}

TEST(ReportTest, AUsersFileOfAQuantThatIsNotOfferedCanBeRecommended) {
  // The release's 11.3 GiB leave the card no headroom, and this file does.
  const v1::EvaluateResponse report = ReportOn(
      "model: 'gpt-oss-20b' hardware: 'rtx-3060-12gb' quant: 'Q4_K_M' "
      "file_gib: 9.5");
  EXPECT_EQ(report.evaluation().fit(), v1::FIT_RUNS_WELL);
  EXPECT_EQ(report.recommended_quant(), "Q4_K_M");
}

TEST(ReportTest, AnImpossibleFileSizeIsRefused) {
  // 8.03 billion weights at 4.9 bits are 4.6 GiB.
  for (const auto& [gib, possible] :
       {std::pair(0.001, false), std::pair(2.2, false), std::pair(2.4, true),
        std::pair(9.0, true), std::pair(4920.0, false)}) {
    const absl::Status status =
        AdviceEngine()
            .Evaluate(ParseText<v1::EvaluateRequest>(
                absl::StrCat("model: 'llama3.1:8b' hardware: '4090' quant: "
                             "'Q4_K_M' file_gib: ",
                             gib)))
            .status();
    EXPECT_EQ(status.ok(), possible) << gib;
    EXPECT_EQ(absl::StartsWith(status.message(), "file_gib: "), !possible);
  }
}

TEST(ReportTest, ALayerSplitIsComparedWithOneDevice) {
  const std::string request =
      "model: 'llama3.1:8b' hardware: '4090' quant: 'Q4_K_M' ";
  const v1::EvaluateResponse four =
      ReportOn(request + "options { device_count: 4 }");
  const auto split =
      std::ranges::find(four.limits(), "layer_split", &v1::Finding::code);
  ASSERT_NE(split, four.limits().end());
  EXPECT_THAT(
      split->message(),
      HasSubstr(absl::StrCat(
          RateText(four.evaluation().speed().prefill_tokens_per_second()),
          " against ",
          RateText(ReportOn(request)
                       .evaluation()
                       .speed()
                       .prefill_tokens_per_second()))));
}

// With its headroom, wherever it was told to be.
bool FitsComfortably(const v1::Evaluation& cell) {
  if (cell.fit() != v1::FIT_OFFLOAD) return cell.fit() == v1::FIT_RUNS_WELL;
  return cell.memory().required_gib() - cell.memory().offloaded_gib() <=
         cell.memory().available_gib();
}

TEST(ReportTest, CapacityRespectsAGivenPlacement) {
  int offloaded_count = 0;
  for (const char* hardware : {"rtx-3060-12gb", "2x RTX 3090", "b200-180gb"}) {
    for (const char* placed :
         {"model: 'qwen3-32b' options { gpu_layers: 10 }",
          "model: 'qwen3-32b' options { gpu_layers: 999 }",
          "model: 'qwen3-30b-a3b' options { cpu_moe_layers: 40 }"}) {
      const auto request = ParseText<v1::EvaluateRequest>(
          absl::StrCat(placed, " quant: 'Q4_K_M' hardware: '", hardware, "'"));
      SCOPED_TRACE(request.ShortDebugString());
      const v1::Evaluation cell = EvaluationOf(request);
      if (cell.max_concurrency() == 0) continue;
      offloaded_count += cell.fit() == v1::FIT_OFFLOAD;
      v1::EvaluateRequest longest = request;
      longest.mutable_options()->set_context_tokens(cell.safe_context_tokens());
      EXPECT_TRUE(FitsComfortably(EvaluationOf(longest)));
      v1::EvaluateRequest most = request;
      most.mutable_options()->set_concurrency(cell.max_concurrency());
      EXPECT_TRUE(FitsComfortably(EvaluationOf(most)));
      most.mutable_options()->set_concurrency(cell.max_concurrency() + 2);
      EXPECT_FALSE(FitsComfortably(EvaluationOf(most)));
    }
  }
  EXPECT_EQ(offloaded_count, 6);
}

TEST(RuleOfThumbTest, DenseModelFollowsTheArithmetic) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "llama-3.1-8b-instruct" hardware: "rtx-4090-24gb" quant: "Q4_K_M"
      include_rule_of_thumb: true)");
  ASSERT_EQ(report.rule_of_thumb_size(), report.workloads_size());
  const v1::Evaluation& chat = report.rule_of_thumb(0);
  ASSERT_EQ(chat.workload(), "chat");
  // 8 x 0.61, 4 x 32 x 8 x 128 x 16000 / 2^30, 1.2, and a tenth of 24.
  EXPECT_NEAR(chat.memory().required_gib(), 4.88 + 1.953125 + 1.2 + 2.4, 1e-9);
  // 15.52 GB at 128 KiB a token.
  EXPECT_EQ(chat.safe_context_tokens(), 127139);
  // The cap of 14 x 8 is under 0.6 x 1008 / 4.88 = 124.
  EXPECT_EQ(DecodeOf(chat), 112);
  EXPECT_NEAR(chat.speed().ttft_ms(), 264 / 280.0 * 1000, 1e-9);
}

TEST(RuleOfThumbTest, ExpertsOnAMacKnownBySizeAlone) {
  const v1::Evaluation chat = ReportOn(R"(
      custom_model { parameter_count: 30400000000
                     active_parameter_count: 3000000000 }
      hardware: "m4-max-40c-128gb" quant: "Q8_0" include_rule_of_thumb: true)")
                                  .rule_of_thumb(0);
  EXPECT_NEAR(chat.memory().available_gib(), 0.72 * 128, 1e-9);
  EXPECT_NEAR(chat.memory().headroom_gib(), 0.15 * 0.72 * 128, 1e-9);
  EXPECT_NEAR(chat.memory().kv_cache_gib(), 30 * 0.0075 * 16000 / 1024, 1e-9);
  EXPECT_NEAR(DecodeOf(chat), 0.3 * 546 / (3 * 1.07), 1e-9);
}

TEST(RuleOfThumbTest, GivesNoSpeedToWhatDoesNotFit) {
  const v1::Evaluation chat = ReportOn(R"(
      model: "llama-3.3-70b-instruct" hardware: "t4-16gb" quant: "Q4_K_M"
      include_rule_of_thumb: true)")
                                  .rule_of_thumb(0);
  EXPECT_EQ(chat.fit(), v1::FIT_TOO_LARGE);
  EXPECT_FALSE(chat.has_speed());
  EXPECT_EQ(chat.safe_context_tokens(), 0);
}

}  // namespace
}  // namespace fitmatrix
