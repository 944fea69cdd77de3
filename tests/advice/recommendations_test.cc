#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/advice/cell_cache.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/more_models.h"
#include "engine/advice/upgrades/devices_on_sale.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

const v1::CatalogFile& AdviceCatalog() {
  return AdviceEngine().catalog().contents();
}

const v1::Hardware& DeviceOf(const v1::Evaluation& evaluation) {
  const auto& devices = AdviceCatalog().hardware();
  return devices[IndexOfId(devices, evaluation.hardware_id())];
}

// Asks about every model in turn, sorts the answers, and walks down them.
std::vector<v1::Evaluation> NaiveMoreModels(v1::EvaluateRequest request,
                                            const v1::Model& own) {
  request.clear_quant();
  request.mutable_options()->clear_gpu_layers();
  request.mutable_options()->clear_cpu_moe_layers();
  const auto& workloads = AdviceCatalog().workloads();
  const double usable = workloads[IndexOfId(workloads, request.workload())]
                            .usable_tokens_per_second();
  std::multimap<double, std::pair<const v1::Model*, v1::Evaluation>> ranked;
  for (const v1::Model& model : AdviceCatalog().models()) {
    request.set_model(model.id());
    const v1::Evaluation best = EvaluationOf(request);
    const bool needs_larger_host = !request.options().has_host_memory_gib() &&
                                   best.fit() == v1::FIT_OFFLOAD &&
                                   best.memory().host_needed_gib() > 24;
    if (DecodeOf(best) >= usable && !needs_larger_host) {
      ranked.emplace(-best.score(), std::pair(&model, best));
    }
  }
  std::vector<v1::Evaluation> list;
  std::set<std::string> families;
  std::map<std::string, int> publishers;
  for (const auto& [score, entry] : ranked) {
    const auto& [model, evaluation] = entry;
    if (publishers[model->publisher()] == kMostModelsOfOnePublisher ||
        !families.insert(model->family()).second) {
      continue;
    }
    ++publishers[model->publisher()];
    if (model->family() != own.family()) list.push_back(evaluation);
    if (list.size() == kMoreModelsCount) break;
  }
  return list;
}

TEST(MoreModelsTest, ThePrunedSearchEqualsTheNaiveOne) {
  int count = 0;
  ForRandomReports(30, [&](const auto& request, const auto& report) {
    const auto naive = NaiveMoreModels(request, report.model());
    ASSERT_EQ(report.more_models().size(), naive.size());
    for (int i = 0; i < report.more_models_size(); ++i, ++count) {
      EXPECT_THAT(report.more_models(i), EqualsProto(naive[i]));
    }
  });
  EXPECT_GT(count, 150);
}

void ExpectRealUpgrade(const v1::EvaluateResponse& report,
                       const v1::Upgrade& upgrade) {
  const v1::Evaluation& before = report.evaluation();
  const v1::Evaluation& after = upgrade.evaluation();
  const auto& quants = AdviceCatalog().quants();
  const auto tier_of = [&](const v1::Evaluation& evaluation) {
    return quants[IndexOfId(quants, evaluation.quant())].tier();
  };
  EXPECT_TRUE(OnDevice(after.fit()));
  EXPECT_NE(tier_of(after), v1::QUALITY_TIER_LOW);
  EXPECT_THAT(upgrade.reasons(), Not(IsEmpty()));
  EXPECT_GT(upgrade.cost_usd(), 0);
  EXPECT_GE(upgrade.total_cost(), upgrade.cost());
  if (upgrade.kind() != v1::UPGRADE_KIND_MIXED_PAIR) {
    EXPECT_LE(upgrade.cost_usd(),
              std::max(after.price_usd(), after.cost().total()));
  }
  if (tier_of(before) == v1::QUALITY_TIER_LOW) {
    EXPECT_TRUE(after.score() > before.score() ||
                DecodeOf(after) >= 1.199 * DecodeOf(before));
  } else if (DecodeOf(after) < 1.199 * DecodeOf(before)) {
    EXPECT_LT(after.fit(), before.fit());
    EXPECT_GT(upgrade.memory_difference_gib(), 0);
    EXPECT_GE(upgrade.decode_ratio(),
              upgrade.kind() >= v1::UPGRADE_KIND_SECOND_CARD ? 0.9 : 1);
  }
}

void ExpectUpgradeIsOfItsKind(const v1::EvaluateResponse& report,
                              const v1::Upgrade& upgrade) {
  const v1::Hardware& device = DeviceOf(upgrade.evaluation());
  switch (upgrade.kind()) {
    case v1::UPGRADE_KIND_BUDGET:
      EXPECT_LE(upgrade.cost_usd(), 5000);
      break;
    case v1::UPGRADE_KIND_SAME_VENDOR:
      EXPECT_EQ(device.vendor(), report.hardware().vendor());
      break;
    case v1::UPGRADE_KIND_SECOND_CARD:
      EXPECT_EQ(device.id(), report.hardware().id());
      EXPECT_GE(upgrade.cost_usd(), device.price_usd() - 0.01);
      EXPECT_EQ(upgrade.evaluation().options().device_count(),
                report.evaluation().options().device_count() + 1);
      break;
    case v1::UPGRADE_KIND_MIXED_PAIR: {
      const auto& pair = upgrade.evaluation().devices();
      ASSERT_EQ(pair.size(), 2);
      EXPECT_EQ(pair[1].hardware_id(), report.hardware().id());
      const auto& devices = AdviceCatalog().hardware();
      EXPECT_EQ(upgrade.cost_usd(),
                devices[IndexOfId(devices, pair[0].hardware_id())].price_usd());
      break;
    }
    default:
      EXPECT_EQ(upgrade.kind(), v1::UPGRADE_KIND_BEST_VALUE);
  }
  const bool specialist = device.segment() == v1::SEGMENT_DATACENTER ||
                          device.segment() == v1::SEGMENT_LAPTOP ||
                          device.segment() == v1::SEGMENT_EDGE;
  if (specialist && device.segment() != report.hardware().segment()) {
    EXPECT_THAT(CodesOf(report.upgrade_notes()), Contains("other_market"));
  }
}

TEST(UpgradesTest, EachMeetsItsRule) {
  std::set<v1::UpgradeKind> kinds_seen;
  ForRandomReports(500, [&](const auto&, const v1::EvaluateResponse& report) {
    std::set<std::string> devices;
    std::set<v1::UpgradeKind> kinds;
    for (const v1::Upgrade& upgrade : report.upgrades()) {
      SCOPED_TRACE(upgrade.hardware_name());
      ExpectRealUpgrade(report, upgrade);
      ExpectUpgradeIsOfItsKind(report, upgrade);
      EXPECT_TRUE(kinds.insert(upgrade.kind()).second);
      EXPECT_TRUE(devices.insert(upgrade.hardware_name()).second ||
                  upgrade.kind() == v1::UPGRADE_KIND_SECOND_CARD);
    }
    kinds_seen.insert(kinds.begin(), kinds.end());
  });
  EXPECT_EQ(kinds_seen.size(), 5);
}

TEST(UpgradesTest, SaysWhenNothingIsWorthBuying) {
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "qwen2.5-3b-instruct"
      hardware: "rtx-pro-6000-blackwell-server-96gb")");
  EXPECT_THAT(report.upgrades(), IsEmpty());
  EXPECT_THAT(CodesOf(report.upgrade_notes()), ElementsAre("good_enough"));
}

TEST(UpgradesTest, SellsNothingToMendAWrongQuant) {
  const v1::EvaluateResponse report = ReportOn(
      R"(model: "gpt-oss-120b" hardware: "dgx-spark-128gb" quant: "Q8_0")");
  EXPECT_THAT(report.upgrades(), IsEmpty());
  EXPECT_THAT(CodesOf(report.upgrade_notes()),
              ElementsAre("try_improvements_first"));
}

TEST(UpgradesTest, ASecondCardIsOfferedWhereItMakesTheModelFit) {
  // 25 GiB of weights: too much for one 24 GB card, and easy for two.
  const v1::EvaluateResponse report = ReportOn(
      R"(model: "qwen3-32b" hardware: "rx-7900-xtx-24gb" quant: "Q6_K")");
  EXPECT_EQ(std::ranges::count(report.upgrades(), v1::UPGRADE_KIND_SECOND_CARD,
                               &v1::Upgrade::kind),
            1);
  EXPECT_THAT(CodesOf(report.upgrade_notes()), Contains("bare_card"));
  EXPECT_THAT(CodesOf(report.upgrade_notes()), Contains("used_price"));
}

TEST(UpgradesTest, ACardOfAnotherTypeGoesBesideThePresentOne) {
  // 30 GiB are too much for 24, or for 12 and 16, and fit in 12 and 24.
  const v1::EvaluateResponse report =
      ReportOn(R"(model: "qwen3-32b" hardware: "rtx-3060-12gb" quant: "Q6_K")");
  ASSERT_THAT(report.upgrades(), Not(IsEmpty()));
  const v1::Upgrade& pair = *report.upgrades().rbegin();
  EXPECT_EQ(pair.kind(), v1::UPGRADE_KIND_MIXED_PAIR);
  EXPECT_EQ(pair.memory_difference_gib(), 24);
  EXPECT_THAT(report.next_step().message(),
              ::testing::StartsWith("Keep your card"));
}

TEST(UpgradesTest, OtherVendorsAreJudgedAtAQuantOfTheSameWidth) {
  const v1::EvaluateResponse report = ReportOn(
      R"(model: "qwen3-8b" hardware: "m4-10c-24gb" quant: "MLX-8bit")");
  ASSERT_THAT(report.upgrades(), Not(IsEmpty()));
  EXPECT_EQ(report.upgrades(0).evaluation().quant(), "Q8_0");
  const v1::EvaluateResponse mac = ReportOn(
      R"(model: "qwen3-8b" hardware: "m4-10c-24gb" quant: "MLX-8bit"
         buyer { candidates { devices { hardware: "m4-max-40c-64gb" } price: 3000 } })");
  ASSERT_EQ(mac.upgrades_size(), 1);
  EXPECT_EQ(mac.upgrades(0).evaluation().quant(), "MLX-8bit");
}

TEST(MarketTest, APartIsOnSaleWhileItHasAPriceAndSupport) {
  const auto catalog = ParseText<v1::CatalogFile>(R"(
      market { supported_life_months: 48 }
      hardware { release_date: "2030-01" price_usd: 1 }
      hardware { release_date: "2029" }
      hardware { release_date: "2026-01-15" price_usd: 1 }
      hardware { release_date: "2025-12" price_usd: 1 }
      hardware { price_usd: 1 })");
  EXPECT_THAT(DevicesOnSale(catalog), ElementsAre(0, 2, 4));
}

TEST(CellCacheTest, TellsOptionsApartAndForgetsWhenFull) {
  CellCache<int> cache(2);
  int calls = 0;
  const auto get = [&](int concurrency) {
    Cell cell;
    cell.options.set_concurrency(concurrency);
    return cache.Get(cell, [&] { return ++calls; });
  };
  const std::vector<int> values = {get(1), get(2), get(1), get(3), get(1)};
  EXPECT_THAT(values, ElementsAre(1, 2, 1, 3, 4));
}

TEST(RowAdvisorTest, RowsCarryWhatTheirReportsDo) {
  const auto request = ParseText<v1::EvaluateMatrixRequest>(R"(
      models: ["llama-3.1-8b-instruct", "qwen3-30b-a3b", "deepseek-v3"]
      hardware: ["t4-16gb", "rtx-3060-12gb", "m4-10c-16gb"]
      quants: ["Q2_K", "Q4_K_M", "MLX-4bit"] workloads: ["chat", "agentic"]
      device_counts: [1, 2] include_recommendations: true)");
  const auto stream = Unwrap(AdviceEngine().OpenMatrix(request));
  int count = 0;
  v1::EvaluateMatrixResponse batch;
  while (!stream->done()) {
    ASSERT_TRUE(stream->Next([] { return false; }, &batch).ok());
    for (const v1::Row& row : batch.rows()) {
      v1::EvaluateRequest single;
      single.set_model(row.evaluation().model_id());
      single.set_hardware(row.evaluation().hardware_id());
      single.set_quant(row.evaluation().quant());
      single.set_workload(row.evaluation().workload());
      single.mutable_options()->set_device_count(
          row.evaluation().options().device_count());
      const auto report = Unwrap(AdviceEngine().Evaluate(single));
      v1::Row expected = row;
      *expected.mutable_more_models() = report.more_models();
      *expected.mutable_upgrades() = report.upgrades();
      ASSERT_THAT(row, EqualsProto(expected));
      ++count;
    }
  }
  EXPECT_EQ(count, 3 * 3 * 3 * 2 * 2);
}

// These cards decode tolerably, but take half a minute over a prompt. By decode
// alone, only a data-center server would repay a change of vendor.
TEST(VendorChangeTest, AQuickerWholeRequestRepaysIt) {
  const v1::EvaluateResponse report = ReportOn(
      "model: 'llama-3.3-70b-instruct' hardware: '2x mi50-32gb' quant: 'Q4_0'");
  ASSERT_FALSE(report.upgrades().empty());
  const v1::Upgrade& first = report.upgrades(0);
  EXPECT_LT(first.total_cost(), 20'000);
  EXPECT_LT(first.evaluation().speed().ttft_ms(),
            report.evaluation().speed().ttft_ms() / 5);
}

}  // namespace
}  // namespace fitmatrix
