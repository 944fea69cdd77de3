// Commands, improvements and upgrades for whole machines.

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// The comma-separated numbers that follow `flag`.
std::vector<int> NumbersAfter(const std::string& command,
                              const std::string& flag) {
  const size_t start = command.find(flag) + flag.size();
  std::vector<int> numbers;
  for (const absl::string_view word : absl::StrSplit(
           command.substr(start, command.find(' ', start) - start), ',')) {
    if (int number = 0; absl::SimpleAtoi(word, &number))
      numbers.push_back(number);
  }
  return numbers;
}

// The layers that llama.cpp's load_tensors gives each device. It deals out the
// last `gpu_layers` of the layers and the output matrix by the running sum of
// `shares`.
std::vector<int> LayersDealt(const std::vector<int>& shares, int layer_count,
                             int gpu_layers) {
  std::vector<float> bounds;
  bounds.reserve(shares.size());
  float sum = 0;
  for (const int share : shares)
    bounds.push_back(sum += static_cast<float>(share));
  for (float& bound : bounds) bound /= sum;
  const int first = layer_count + 1 - gpu_layers;
  std::vector<int> counts(shares.size());
  for (int layer = first; layer < layer_count; ++layer) {
    ++counts[std::ranges::upper_bound(bounds,
                                      static_cast<float>(layer - first) /
                                          static_cast<float>(gpu_layers)) -
             bounds.begin()];
  }
  return counts;
}

TEST(MachineAdviceTest, ACommandGivesEachDeviceTheLayersOfTheEstimate) {
  int offloaded_count = 0;
  for (const char* model : {"gpt-oss-120b", "qwen3-235b-a22b", "llama3.3:70b",
                            "qwen3-30b-a3b", "qwen3-32b"}) {
    for (const char* hardware : {"2x 3090", "3x RTX 3060 12GB",
                                 "RTX 3060 12GB + 5090", "4x 3090 + P40"}) {
      const v1::EvaluateResponse report = ReportOn(
          absl::StrCat("model: '", model, "' hardware: '", hardware,
                       " + 256GB RAM' options { runtime: 'llama.cpp' }"));
      if (report.commands().empty()) continue;
      const std::string& command = report.commands(0).command();
      const int layers = report.model().layout().layer_count();
      const std::vector<int> stated = NumbersAfter(command, "-ngl ");
      std::vector<int> estimated;
      for (const v1::DeviceShare& device : report.evaluation().devices())
        estimated.push_back(device.layer_count());
      EXPECT_EQ(LayersDealt(NumbersAfter(command, "-ts "), layers,
                            stated.empty() ? layers + 1 : stated[0]),
                estimated)
          << command;
      offloaded_count += report.evaluation().fit() == v1::FIT_OFFLOAD;
    }
  }
  EXPECT_GT(offloaded_count, 4);
}

TEST(MachineAdviceTest, AServingEngineIsToldItsPartitionInBothCommands) {
  const v1::EvaluateResponse report = ReportOn(
      "model: 'llama3.1:8b' hardware: '4090 + RTX 3060 12GB' quant: 'BF16'");
  const std::string partition = absl::StrCat(
      "VLLM_PP_LAYER_PARTITION=", report.evaluation().devices(0).layer_count(),
      ",", report.evaluation().devices(1).layer_count());
  EXPECT_THAT(report.commands(0).command(),
              HasSubstr("env " + partition + " vllm serve"));
  EXPECT_THAT(report.commands(1).command(), HasSubstr("-e " + partition));
  EXPECT_THAT(CodesOf(report.command_notes()), Contains("device_order"));
}

TEST(MachineAdviceTest, AnImprovedMachinesIdGivesWhatItPromised) {
  const char* cases[][3] = {
      {"gpt-oss-120b", "RTX 3060 12GB + 32GB RAM", "more_host_memory"},
      {"llama3.3:70b", "RTX 3090 + 64GB RAM", "more_devices"},
      {"llama3.1:8b", "RTX 3060 12GB + 5090", "one_device"}};
  for (const auto& [model, hardware, code] : cases) {
    v1::EvaluateRequest request;
    request.set_model(model);
    request.set_hardware(hardware);
    const v1::EvaluateResponse report =
        Unwrap(AdviceEngine().Evaluate(request));
    ASSERT_THAT(CodesOf(report.improvements()), Contains(code));
    for (const v1::Improvement& step : report.improvements()) {
      if (step.code() != code) continue;
      EXPECT_THAT(step.changed_fields(), Contains("machine"));
      request.set_hardware(step.evaluation().machine_id());
      request.set_quant(step.evaluation().quant());
      EXPECT_THAT(EvaluationOf(request).speed(),
                  EqualsProto(step.evaluation().speed()));
    }
  }
}

constexpr char kOffers[] =
    R"(model: "qwen3-32b" hardware: "rtx-3060-12gb" workload: "chat" buyer { currency: "EUR"
    candidates { id: "dear" devices { hardware: "5090" } price: 5000 }
    candidates { id: "fair" devices { hardware: "4090" } price: 2500 labels { key: "sku" value: "7" } }
    candidates { id: "unpriced" devices { hardware: "h200-141gb" } }
    candidates { id: "useless" devices { hardware: "gtx-1050-ti-4gb" } price: 50 } )";

TEST(MachineAdviceTest, UpgradesKeepToTheOffersAndTheBudget) {
  const v1::EvaluateResponse report =
      ReportOn(absl::StrCat(kOffers, "max_cost: 3000 }"));
  ASSERT_EQ(report.upgrades_size(), 1);
  EXPECT_EQ(report.upgrades(0).evaluation().machine_labels().at("sku"), "7");
  EXPECT_EQ(report.upgrades(0).cost(), 2500);
  EXPECT_EQ(report.upgrades(0).cost_usd(), 0);

  const v1::EvaluateResponse none =
      ReportOn(absl::StrCat(kOffers, "max_cost: 2000 }"));
  EXPECT_TRUE(none.upgrades().empty());
  EXPECT_THAT(none.upgrade_notes(0).message(), HasSubstr("costs 2,500 EUR"));
  EXPECT_EQ(ReportOn("model: 'qwen3-32b' hardware: 'rtx-3060-12gb' buyer { "
                     "currency: 'EUR' }")
                .upgrade_notes(0)
                .code(),
            "no_prices");
}

TEST(MachineAdviceTest, AThirdCardIsOfferedWithTheComputerThatItNeeds) {
  const std::string model =
      "model: 'llama3.3:70b' quant: 'Q6_K' workload: 'chat' ";
  const v1::Cost three =
      ReportOn(model + "hardware: '3x RTX 3090'").evaluation().cost();
  const v1::EvaluateResponse report =
      ReportOn(model + "hardware: '2x RTX 3090'");
  const auto added = std::ranges::find(
      report.upgrades(), v1::UPGRADE_KIND_SECOND_CARD, &v1::Upgrade::kind);
  ASSERT_NE(added, report.upgrades().end());
  EXPECT_NEAR(added->cost(), (three.devices() / 3) + three.host(), 1);
}

TEST(MachineAdviceTest, MoreHostMemoryIsPointedToButNeverCalledFree) {
  EXPECT_THAT(CodesOf(ReportOn("model: 'llama3.3:70b' quant: 'Q4_K_M' "
                               "hardware: 'no GPU + 32GB RAM'")
                          .upgrade_notes()),
              Not(Contains("try_improvements_first")));
  EXPECT_THAT(CodesOf(ReportOn("model: 'gpt-oss-120b' hardware: '4090 + 32GB "
                               "RAM' buyer { max_cost: 1000 }")
                          .upgrade_notes()),
              ElementsAre("over_budget", "more_host_memory"));
}

TEST(MachineAdviceTest, ACandidateCardOfThePresentKindGoesBesideIt) {
  // 40 GiB of weights need two cards of 24.
  const v1::EvaluateResponse report = ReportOn(R"(
      model: "llama3.3:70b" hardware: "3090" quant: "Q4_K_M" workload: "chat"
      buyer {
        candidates { id: "dear" devices { hardware: "3090" } price: 800 price_kind: PRICE_KIND_CARD }
        candidates { id: "B" devices { hardware: "3090" } price: 700 price_kind: PRICE_KIND_CARD }
        candidates { id: "tower" devices { hardware: "3090" } price: 600 } })");
  ASSERT_EQ(report.upgrades_size(), 1);
  EXPECT_EQ(report.upgrades(0).kind(), v1::UPGRADE_KIND_SECOND_CARD);
  EXPECT_EQ(report.upgrades(0).cost(), 700);
  EXPECT_EQ(report.upgrades(0).evaluation().machine_id(), "B");
  EXPECT_EQ(report.upgrades(0).evaluation().options().device_count(), 2);
}

TEST(MachineAdviceTest, ACandidateForRentNeedsAnHourlyBuyer) {
  const std::string start = R"(model: "qwen3-32b" hardware: "rtx-3060-12gb"
      buyer { candidates { devices { hardware: "L40S" } price_per_hour: 2 } )";
  EXPECT_EQ(ReportOn(start + "}").upgrade_notes(0).code(), "only_for_rent");
  EXPECT_EQ(ReportOn(start + "hourly: true }").upgrades_size(), 1);
}

TEST(MachineAdviceTest, TooManyDevicesAreMendedByFewerAndNotByBuying) {
  // 70 GiB of weights and a cache overflow three cards of 24, but not four.
  const std::pair<const char*, int> cases[] = {
      {"model: 'llama3.2:1b' hardware: '64x H100 SXM'", 1},
      {"model: 'llama3.1:8b' hardware: '4x RTX 4090 Laptop'", 1},
      {"model: 'llama3.1:8b' hardware: '2x M3 Ultra 512GB'", 1},
      {"model: 'llama3.3:70b' hardware: '16x 3090' quant: 'Q8_0'", 4}};
  for (const auto& [request, count] : cases) {
    const v1::EvaluateResponse report = ReportOn(request);
    ASSERT_FALSE(report.improvements().empty()) << request;
    const v1::Improvement& first = report.improvements(0);
    EXPECT_EQ(first.code(), count == 1 ? "one_device" : "fewer_devices");
    EXPECT_EQ(first.evaluation().options().device_count(), count) << request;
    EXPECT_TRUE(report.upgrades().empty()) << request;
    EXPECT_THAT(report.upgrade_notes(0).message(), HasSubstr("fewer"));
  }
}

TEST(MachineAdviceTest, ABudgetCoversTheComputerThatACardWouldNeed) {
  const v1::EvaluateResponse report = ReportOn(
      "model: 'qwen3-32b' hardware: 'm4-pro-20c-24gb' quant: 'Q4_K_M' buyer { "
      "max_cost: 1700 }");
  ASSERT_FALSE(report.upgrades().empty());
  for (const v1::Upgrade& upgrade : report.upgrades())
    EXPECT_LE(upgrade.evaluation().cost().total(), 1700);
}

TEST(MachineAdviceTest, NoOutdatedPriceStandsBesideACurrentOne) {
  int upgrade_count = 0;
  ForRandomReports(
      150, [&](const v1::EvaluateRequest&, const v1::EvaluateResponse& report) {
        const auto outdated = std::ranges::count_if(
            report.upgrades(), [](const v1::Upgrade& upgrade) {
              // A mixed pair's caveat may be for the card that is owned.
              return upgrade.kind() != v1::UPGRADE_KIND_MIXED_PAIR &&
                     std::ranges::count(upgrade.evaluation().caveats(),
                                        v1::CAVEAT_PRICE_OUTDATED) > 0;
            });
        EXPECT_TRUE(outdated == 0 || outdated == report.upgrades_size());
        upgrade_count += report.upgrades_size();
      });
  EXPECT_GT(upgrade_count, 50);
}

}  // namespace

}  // namespace fitmatrix
