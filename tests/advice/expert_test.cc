// What an experienced user would notice, ruled out for every model on a spread
// of machines.

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "engine/advice/evaluated_cell.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The rules restate docs/advice.md in the answer's own fields.
class DefaultReportTest : public ::testing::TestWithParam<const char*> {
 protected:
  const v1::CatalogFile& catalog_ = AdviceEngine().catalog().contents();
  v1::EvaluateRequest request_;
  v1::EvaluateResponse report_;

  const v1::Workload& WorkloadOf(const v1::Evaluation& cell) const {
    return catalog_.workloads(IndexOfId(catalog_.workloads(), cell.workload()));
  }
  bool Usable(const v1::Evaluation& cell) const {
    return DecodeOf(cell) >= WorkloadOf(cell).usable_tokens_per_second();
  }
  bool Sound(const v1::Evaluation& cell) const {
    return catalog_.quants(IndexOfId(catalog_.quants(), cell.quant())).tier() !=
           v1::QUALITY_TIER_LOW;
  }
  bool NeedsLargerHost(const v1::Evaluation& cell) const {
    return !absl::StrContains(GetParam(), "RAM") &&
           cell.fit() == v1::FIT_OFFLOAD &&
           cell.memory().host_needed_gib() > 24;
  }

  void ExpectOneVerdict(const v1::Evaluation& cell,
                        const std::string& words) const {
    EXPECT_EQ(cell.too_slow(), Runs(cell.fit()) && !Usable(cell));
    EXPECT_EQ(cell.verdict() == v1::VERDICT_TOO_SLOW, cell.too_slow());
    const bool well =
        cell.fit() == v1::FIT_RUNS_WELL && Usable(cell) && Sound(cell);
    EXPECT_EQ(cell.verdict() == v1::VERDICT_RUNS_WELL, well);
    if (!well) {
      EXPECT_THAT(words, Not(HasSubstr("runs well")));
    }
  }

  void ExpectTheAnswerIsPlain() const {
    const v1::Evaluation& own = report_.evaluation();
    ExpectOneVerdict(own, report_.verdict().message() + report_.summary());
    if (Usable(own) && !Sound(own)) {
      EXPECT_THAT(report_.verdict().message(), HasSubstr("quality"));
    }
    if (own.fit() == v1::FIT_TIGHT) {
      EXPECT_THAT(report_.summary(), HasSubstr("optional headroom"));
    }
    if (NeedsLargerHost(own)) {
      EXPECT_THAT(report_.summary(), HasSubstr("the computer must have"));
    }
    for (const v1::Evaluation& row : report_.quants()) {
      ExpectOneVerdict(row, "");
      if (!row.published_file_known() || !Usable(row)) continue;
      EXPECT_FALSE(report_.commands().empty()) << row.quant();
      EXPECT_TRUE(NeedsLargerHost(row) || !NeedsLargerHost(own)) << row.quant();
    }
    for (const v1::Evaluation& other : report_.more_models()) {
      EXPECT_TRUE(Usable(other) && !NeedsLargerHost(other)) << other.model_id();
    }
  }

  void ExpectFollowingGives(const v1::Evaluation& promised) const {
    v1::EvaluateRequest follow = request_;
    follow.set_model(promised.model_id());
    follow.set_hardware(promised.machine_id().empty() ? promised.hardware_id()
                                                      : promised.machine_id());
    follow.set_quant(promised.quant());
    *follow.mutable_options() = promised.options();
    const v1::Evaluation got = EvaluationOf(follow);
    SCOPED_TRACE(follow.ShortDebugString());
    EXPECT_EQ(got.verdict(), promised.verdict());
    EXPECT_NEAR(got.score(), promised.score(), 0.01);
    EXPECT_NEAR(DecodeOf(got), DecodeOf(promised), 1e-4 * DecodeOf(promised));
  }

  void ExpectImprovementsAreSound() const {
    bool purchases_began = false;
    for (const v1::Improvement& step : report_.improvements()) {
      SCOPED_TRACE(step.message());
      const v1::Evaluation& after = step.evaluation();
      ExpectOneVerdict(after, step.message());
      ExpectFollowingGives(after);
      EXPECT_TRUE(step.purchase() || !purchases_began);
      purchases_began = step.purchase();
      EXPECT_TRUE(Usable(after) || !step.purchase());
      if (after.fit() == v1::FIT_OFFLOAD) {
        EXPECT_THAT(step.message(),
                    HasSubstr(GibText(after.memory().host_needed_gib())));
      }
    }
  }

  // The fastest decode that costs nothing and gives nothing up.
  double BestFreeDecode() const {
    const v1::Evaluation& own = report_.evaluation();
    double best = DecodeOf(own);
    for (const v1::Improvement& step : report_.improvements()) {
      const v1::Evaluation& after = step.evaluation();
      if (!step.purchase() && Sound(after) &&
          after.options().context_tokens() == own.options().context_tokens())
        best = std::max(best, DecodeOf(after));
    }
    return best;
  }

  void ExpectUpgradesAreWorthIt() const {
    const v1::Evaluation& own = report_.evaluation();
    const bool meets_targets =
        Sound(own) &&
        DecodeOf(own) >= WorkloadOf(own).target_tokens_per_second() &&
        own.speed().ttft_ms() <= WorkloadOf(own).target_ttft_ms();
    for (const v1::Upgrade& upgrade : report_.upgrades()) {
      SCOPED_TRACE(upgrade.hardware_name());
      const v1::Evaluation& after = upgrade.evaluation();
      ExpectFollowingGives(after);
      EXPECT_TRUE(Usable(after) && Sound(after));
      EXPECT_LE(after.speed().ttft_ms(), WorkloadOf(after).usable_ttft_ms());
      EXPECT_FALSE(Usable(own) && after.basis() == v1::BASIS_EXTRAPOLATED);
      EXPECT_FALSE(meets_targets && upgrade.memory_difference_gib() < 0);
      if (Usable(own) && Sound(own) && own.fit() != v1::FIT_TIGHT) {
        EXPECT_GE(DecodeOf(after), 1.2 * BestFreeDecode());
      }
      for (const v1::Improvement& step : report_.improvements()) {
        EXPECT_FALSE(step.code() == "more_devices" && step.cost() > 0 &&
                     step.cost() < upgrade.cost() &&
                     step.evaluation().quant() == after.quant() &&
                     DecodeOf(step.evaluation()) >= DecodeOf(after))
            << step.message();
      }
      for (const v1::Upgrade& other : report_.upgrades()) {
        EXPECT_FALSE(&other != &upgrade && other.cost() <= upgrade.cost() &&
                     DecodeOf(other.evaluation()) >= DecodeOf(after))
            << other.hardware_name();
      }
    }
  }
};

TEST_P(DefaultReportTest, HoldsNothingThatAnExpertWouldQuestion) {
  request_.set_hardware(GetParam());
  for (int i = 0; i < catalog_.models_size() && !HasFailure(); ++i) {
    request_.set_model(catalog_.models(i).id());
    request_.set_workload(
        catalog_.workloads(i % catalog_.workloads_size()).id());
    SCOPED_TRACE(request_.ShortDebugString());
    report_ = Unwrap(AdviceEngine().Evaluate(request_));
    ExpectTheAnswerIsPlain();
    ExpectFollowingGives(report_.evaluation());
    ExpectImprovementsAreSound();
    ExpectUpgradesAreWorthIt();
    EXPECT_FALSE(report_.next_step().message().empty());
  }
}

INSTANTIATE_TEST_SUITE_P(
    Machines, DefaultReportTest,
    ::testing::Values("rtx-3060-12gb", "rtx-4090-24gb", "rx-9070-xt-16gb",
                      "rtx-4070-laptop-8gb", "m4-10c-16gb", "m2-max-38c-96gb",
                      "ryzen-ai-max-395-128gb", "dgx-spark-128gb",
                      "h100-sxm-80gb", "2x RTX 3090 + 64GB RAM",
                      "RTX 5090 + RTX 3060 12GB", "no GPU + 32GB RAM"));

}  // namespace
}  // namespace fitmatrix
