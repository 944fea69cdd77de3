#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/asking.h"
#include "tests/engine/random_requests.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

absl::StatusOr<v1::PlanServingResponse> TryPlan(
    const v1::PlanServingRequest& request) {
  const auto question = SharedEngine().OpenPlan(request);
  if (!question.ok()) return question.status();
  return PlanServing(*question, [] { return false; });
}

v1::PlanServingRequest PlanRequest(const std::string& change = "") {
  auto request = ParseText<v1::PlanServingRequest>(
      "model: 'qwen3-32b' workload: 'chat' options { traffic { "
      "requests_per_second: 20 } }");
  request.MergeFrom(ParseText<v1::PlanServingRequest>(change));
  return request;
}

std::vector<std::string> NoteCodes(const v1::PlanServingResponse& response) {
  std::vector<std::string> codes;
  for (const v1::Finding& note : response.notes()) codes.push_back(note.code());
  return codes;
}

// Every way to divide `count` devices that the manual says is tried.
std::vector<std::string> PlansOf(int count) {
  if (count == 1) return {""};
  std::vector<std::string> plans = {
      absl::StrCat("tensor: ", count, " expert: ", count),
      absl::StrCat("attention_data: ", count, " expert: ", count)};
  for (int tensor = 1; tensor <= count; tensor *= 2)
    plans.push_back(absl::StrCat("expert: 1 tensor: ", tensor));
  return plans;
}

// Whether some setup meets the targets on `machine_count` of `offer`, by
// Evaluate alone.
bool AnySetupServes(const v1::PlanServingRequest& request,
                    const v1::Machine& offer, int machine_count) {
  const int own_count = offer.devices(0).count();
  v1::EvaluateRequest one;
  one.set_model(request.model());
  one.set_workload(request.workload());
  one.set_hardware(offer.devices(0).hardware());
  for (int count = 1; count <= own_count; count *= 2) {
    for (const std::string& plan : PlansOf(count)) {
      for (const std::string& quant : request.quants()) {
        for (const std::string& runtime : request.runtimes()) {
          for (const int cap : {0, 128}) {
            one.set_quant(quant);
            v1::Options& options = *one.mutable_options() = request.options();
            *options.mutable_parallel() = ParseText<v1::ParallelPlan>(plan);
            options.set_device_count(count);
            options.set_runtime(runtime);
            const int replica_count = machine_count * own_count / count;
            options.mutable_traffic()->set_requests_per_second(
                options.traffic().requests_per_second() / replica_count);
            options.mutable_traffic()->set_max_running_requests(cap);
            const v1::Evaluation cell = Ask(one);
            const v1::Serving& serving = cell.serving();
            if (cell.has_serving() && !serving.saturated() &&
                serving.ttft_p95_ms() <= request.max_ttft_p95_ms() &&
                serving.tpot_ms() <=
                    1000 / request.min_decode_tokens_per_second())
              return true;
          }
        }
      }
    }
  }
  return false;
}

TEST(PlannerTest, EqualsTryingEveryPlan) {
  constexpr int kMostMachinesTried = 12;
  Dice dice(3);
  int compared_count = 0;
  for (int round = 0; round < 12; ++round) {
    v1::PlanServingRequest request = PlanRequest(
        "quants: ['FP8', 'AWQ'] runtimes: ['vllm', 'sglang'] limit: 2");
    request.set_model(dice.OneOf({"qwen3-32b", kCoder30b, kLlama8b}));
    request.mutable_options()->mutable_traffic()->set_requests_per_second(
        dice.OneOf({0.5, 6.0, 40.0}));
    request.set_max_ttft_p95_ms(dice.OneOf({400, 3000}));
    request.set_min_decode_tokens_per_second(dice.OneOf({15, 60}));
    std::vector<double> costs;
    double least_untried = std::numeric_limits<double>::infinity();
    for (const char* device : {"h100-sxm-80gb", "l40s-48gb", kRtx4090, kB200}) {
      v1::Machine& offer = *request.add_machines();
      offer.add_devices()->set_hardware(device);
      offer.mutable_devices(0)->set_count(dice.OneOf({1, 2, 4}));
      offer.set_price_per_hour(1 + dice.Below(5));
      int count = 1;
      while (count <= kMostMachinesTried &&
             !AnySetupServes(request, offer, count))
        ++count;
      if (count <= kMostMachinesTried)
        costs.push_back(count * offer.price_per_hour());
      if (count > kMostMachinesTried)
        least_untried = std::min(least_untried, count * offer.price_per_hour());
    }
    std::ranges::sort(costs);
    const v1::PlanServingResponse response = Unwrap(TryPlan(request));
    SCOPED_TRACE(request.ShortDebugString());
    for (int i = 0; i < 2 && i < std::ssize(costs) && costs[i] <= least_untried;
         ++i) {
      ASSERT_GT(response.plans_size(), i);
      EXPECT_EQ(response.plans(i).cost().per_hour(), costs[i]);
      ++compared_count;
    }
  }
  EXPECT_GT(compared_count, 15);
}

TEST(PlannerTest, TheBoundLosesNothingOfTheWholeCatalog) {
  const v1::PlanServingResponse all =
      Unwrap(TryPlan(PlanRequest("limit: 1000")));
  const v1::PlanServingResponse top = Unwrap(TryPlan(PlanRequest("limit: 3")));
  ASSERT_GT(all.plans_size(), 20);
  for (int i = 0; i < 3; ++i)
    EXPECT_THAT(top.plans(i), EqualsProto(all.plans(i)));
  for (const v1::ServingPlan& plan : all.plans()) {
    const v1::Evaluation& replica = plan.evaluation();
    EXPECT_THAT(Ask("qwen3-32b", replica.hardware_id(), replica.quant(),
                    replica.options().ShortDebugString())
                    .serving(),
                EqualsProto(replica.serving()));
    EXPECT_NEAR(replica.serving().requests_per_second() * plan.replica_count(),
                20, 1e-9);
    EXPECT_THAT(plan.commands(), Not(IsEmpty()));
  }
}

TEST(PlannerTest, CostsFollowFromThePrices) {
  const v1::PlanServingResponse response = Unwrap(TryPlan(PlanRequest(R"pb(
    machines {
      id: "owned"
      devices { hardware: "b200-180gb" }
      price: 73050
    }
    machines {
      id: "rented"
      devices { hardware: "b200-180gb" count: 2 }
      price_per_hour: 20.5
    }
    buyer { currency: "EUR" ownership_months: 50 price_per_kwh: 0.25 }
    options { traffic { requests_per_second: 1 } })pb")));
  ASSERT_EQ(response.plans_size(), 2);
  // 50 months are 36,525 hours, and the device takes 1 kW.
  const v1::ServingPlan& owned = response.plans(0);
  EXPECT_DOUBLE_EQ(owned.cost().per_hour(), 2 + 0.25);
  EXPECT_DOUBLE_EQ(owned.cost().per_million_output_tokens(),
                   2.25 / (3600 * 300 / 1e6));
  EXPECT_DOUBLE_EQ(owned.break_even_utilization(), 2 / (10.25 - 0.25));
  EXPECT_EQ(response.plans(1).evaluation().machine_id(), "rented");
  EXPECT_EQ(response.plans(1).cost().per_hour(), 20.5);
}

TEST(PlannerTest, SaysWhyThereIsNoPlan) {
  const auto first_note = [](const std::string& change) {
    const v1::PlanServingResponse response =
        Unwrap(TryPlan(PlanRequest(change)));
    EXPECT_THAT(response.plans(), IsEmpty());
    return response.notes(0).code();
  };
  EXPECT_EQ(first_note("min_decode_tokens_per_second: 5000"),
            "decode_target_missed");
  EXPECT_EQ(first_note("max_ttft_p95_ms: 1"), "ttft_target_missed");
  EXPECT_EQ(first_note("hardware: 'rtx-3060-12gb' quants: 'BF16'"),
            "too_large");
  EXPECT_EQ(first_note("hardware: 'p40-24gb'"), "unsupported");
  EXPECT_EQ(first_note("hardware: 'l4-24gb' options { traffic { "
                       "requests_per_second: 1e7 } }"),
            "rate_too_high");
  EXPECT_EQ(first_note("buyer { currency: 'EUR' }"), "no_priced_hardware");
  EXPECT_EQ(first_note("machines { devices { hardware: 'b200-180gb' } "
                       "price_unknown: true }"),
            "left_out");

  const v1::PlanServingResponse missed =
      Unwrap(TryPlan(PlanRequest("min_decode_tokens_per_second: 5000")));
  EXPECT_THAT(NoteCodes(missed), Contains("nearest_miss"));
  v1::PlanServingRequest lowered = PlanRequest("limit: 1");
  lowered.set_min_decode_tokens_per_second(
      0.999 *
      missed.nearest_miss().evaluation().speed().decode_tokens_per_second());
  EXPECT_EQ(Unwrap(TryPlan(lowered)).plans_size(), 1);
}

// The first machine is refused for its age, and the others for the context.
TEST(PlannerTest, GivesTheReasonThatRulesOutMostMachines) {
  const auto response = Unwrap(
      TryPlan(PlanRequest("hardware: ['p40-24gb', 'l4-24gb', 'h200-141gb'] "
                          "options { prompt_tokens: 900000 }")));
  EXPECT_THAT(response.notes(0).message(),
              ::testing::ContainsRegex("On NVIDIA L4.*context"));
}

TEST(PlannerTest, WhatIsSetIsNotSearched) {
  const v1::PlanServingResponse response = Unwrap(TryPlan(PlanRequest(
      "options { runtime: 'sglang' parallel { tensor: 2 pipeline: 1 } "
      "kv_cache_type: 'fp8' traffic { max_running_requests: 48 } }")));
  ASSERT_THAT(response.plans(), Not(IsEmpty()));
  for (const v1::ServingPlan& plan : response.plans()) {
    const v1::Options& options = plan.evaluation().options();
    EXPECT_THAT(
        (std::vector<std::string>{options.runtime(), options.kv_cache_type()}),
        ElementsAre("sglang", "fp8"));
    EXPECT_EQ(options.device_count(), 2);
    EXPECT_EQ(options.traffic().max_running_requests(), 48);
  }
}

TEST(PlannerTest, AGgufNameIsPlannedOnTheEngineThatLoadsIt) {
  const v1::PlanServingResponse response = Unwrap(
      TryPlan(PlanRequest("model: 'unsloth/gpt-oss-20b-GGUF:Q4_K_M' options { "
                          "traffic { requests_per_second: 1 } }")));
  ASSERT_FALSE(response.plans().empty());
  EXPECT_EQ(response.plans(0).evaluation().options().runtime(), "llama.cpp");
  EXPECT_EQ(response.plans(0).evaluation().quant(), "MXFP4");
  EXPECT_THAT(NoteCodes(response),
              ::testing::IsSupersetOf({"runtime_from_name", "quant_stand_in"}));
}

TEST(PlannerTest, BadRequestsNameTheField) {
  for (const auto& [change, field] : std::map<std::string, std::string>{
           {"limit: 1001", "limit"},
           {"max_ttft_p95_ms: -1", "max_ttft_p95_ms"},
           {"options { traffic { requests_per_second: nan } }",
            "options.traffic.requests_per_second"},
           {"options { gpu_layers: 3 }", "options.gpu_layers"},
           {"buyer { max_cost: 5 }", "buyer.max_cost"},
           {"runtimes: 'vllm' options { runtime: 'vllm' }", "runtimes"},
           {"machines { devices { hardware: 't4-16gb' count: 99 } }",
            "machines[0]"}}) {
    EXPECT_THAT(TryPlan(PlanRequest(change)),
                FailsWith(absl::StatusCode::kInvalidArgument, field));
  }
  EXPECT_THAT(TryPlan(ParseText<v1::PlanServingRequest>("model: 'qwen3-32b'")),
              FailsWith(absl::StatusCode::kInvalidArgument,
                        "options.traffic.requests_per_second"));
  EXPECT_THAT(TryPlan(PlanRequest("runtimes: 'vlm'")),
              FailsWith(absl::StatusCode::kNotFound, "runtimes"));
}

TEST(PlannerTest, StopsWhenItIsCancelled) {
  EXPECT_EQ(PlanServing(Unwrap(SharedEngine().OpenPlan(PlanRequest())),
                        [] { return true; })
                .status()
                .code(),
            absl::StatusCode::kCancelled);
}

TEST(PlannerTest, AHostWithNoGpuHasTheBandwidthOfTheOptions) {
  const auto decode_rate = [](const std::string& host,
                              const std::string& options) {
    const auto plans = Unwrap(TryPlan(PlanRequest(absl::StrCat(
        "model: 'qwen3-8b' quants: 'Q4_K_M' runtimes: 'llama.cpp' "
        "min_decode_tokens_per_second: 1 max_ttft_p95_ms: 600000 "
        "machines { price: 900 host { memory_gib: 64 ",
        host, "} } options { traffic { requests_per_second: 0.001 } ", options,
        "}"))));
    return plans.plans().at(0).evaluation().speed().decode_tokens_per_second();
  };
  const double stated = decode_rate("bandwidth_gb_per_second: 400", "");
  EXPECT_EQ(decode_rate("", "host_bandwidth_gb_per_second: 400"), stated);
  EXPECT_LT(decode_rate("", ""), stated);
}

}  // namespace

}  // namespace fitmatrix
