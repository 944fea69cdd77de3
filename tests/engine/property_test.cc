// What must hold of every model and device, whatever the constants are.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "engine/answer/estimator.h"
#include "engine/estimate/score.h"
#include "engine/request/options.h"
#include "tests/engine/random_requests.h"

namespace fitmatrix {
namespace {

// Calls `check` with every model and every device, each under a few random
// choices of the rest.
template <typename Check>
void ForRandomCells(unsigned seed, const Check& check) {
  const v1::CatalogFile& all = SharedCatalog()->contents();
  Dice dice(seed);
  for (int i = 0; i < 4 * all.hardware_size(); ++i) {
    v1::EvaluateRequest request;
    request.set_model(all.models(i % all.models_size()).id());
    request.set_hardware(all.hardware(i * 7 % all.hardware_size()).id());
    request.set_quant(dice.EntryOf(all.quants()).id());
    request.set_workload(dice.EntryOf(all.workloads()).id());
    if (dice.OneIn(2)) *request.mutable_options() = dice.AnyOptions();
    if (dice.OneIn(5)) {
      request.mutable_options()->set_device_count(2 + dice.Below(7));
    } else if (dice.OneIn(3)) {
      *request.mutable_machine() = dice.AnyMachine();
    }
    SCOPED_TRACE(request.ShortDebugString());
    check(request, Ask(request));
  }
}

void ExpectSoundNumbers(const google::protobuf::Message& message) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->is_repeated()) {
      for (int i = 0; field->message_type() != nullptr &&
                      i < reflection.FieldSize(message, field);
           ++i) {
        ExpectSoundNumbers(reflection.GetRepeatedMessage(message, field, i));
      }
    } else if (field->message_type() != nullptr) {
      ExpectSoundNumbers(reflection.GetMessage(message, field));
    } else if (field->type() ==
               google::protobuf::FieldDescriptor::TYPE_DOUBLE) {
      const double value = reflection.GetDouble(message, field);
      EXPECT_TRUE(std::isfinite(value) && value >= 0) << field->name() << value;
    }
  }
}

TEST(PropertyTest, EveryAnswerAgreesWithItself) {
  ForRandomCells(1, [](const v1::EvaluateRequest&, const v1::Evaluation& got) {
    ExpectSoundNumbers(got);
    EXPECT_EQ(got.has_speed(), Runs(got.fit()));
    EXPECT_EQ(got.has_reason(), !Runs(got.fit()));
    EXPECT_EQ(got.score() > 0, Runs(got.fit()));
    ASSERT_EQ(got.has_memory(), got.fit() != v1::FIT_UNSUPPORTED);
    const v1::Memory& memory = got.memory();
    EXPECT_NEAR(memory.weights_gib() + memory.kv_cache_gib() +
                    memory.runtime_gib() + memory.headroom_gib(),
                memory.required_gib(), 1e-6 * memory.required_gib());
    if (!Runs(got.fit())) return;
    EXPECT_EQ(got.fit() == v1::FIT_OFFLOAD, memory.offloaded_gib() > 0);
    if (got.fit() == v1::FIT_OFFLOAD) return;
    const auto has_room = [](const auto& part) {
      return part.required_gib() <= part.available_gib();
    };
    EXPECT_EQ(got.fit() == v1::FIT_RUNS_WELL,
              has_room(memory) && absl::c_all_of(got.devices(), has_room));
  });
}

TEST(PropertyTest, DevicesHoldTheWholeRunBetweenThemAndNoneOverflows) {
  int split_count = 0;
  ForRandomCells(8, [&](const v1::EvaluateRequest&, const v1::Evaluation& got) {
    const int count = got.options().device_count();
    ASSERT_EQ(got.devices_size(), Runs(got.fit()) && count > 1 ? count : 0);
    if (got.devices().empty()) return;
    double required_gib = 0;
    double available_gib = 0;
    for (const v1::DeviceShare& device : got.devices()) {
      EXPECT_LE(device.required_gib() - device.headroom_gib(),
                device.available_gib() + 1e-4);
      required_gib += device.required_gib();
      available_gib += device.available_gib();
    }
    const v1::Memory& memory = got.memory();
    EXPECT_NEAR(available_gib, memory.available_gib(), 1e-3);
    // Offload adds a staging buffer to each.
    EXPECT_GE(required_gib,
              memory.required_gib() - memory.offloaded_gib() - 1e-3);
    EXPECT_TRUE(got.fit() == v1::FIT_OFFLOAD ||
                required_gib <= memory.required_gib() + 1e-3);
    EXPECT_LE(memory.offloaded_gib(), memory.host_needed_gib());
    EXPECT_TRUE(got.fit() != v1::FIT_OFFLOAD ||
                memory.host_needed_gib() <= got.options().host_memory_gib());
    ++split_count;
  });
  EXPECT_GT(split_count, 100);
}

TEST(PropertyTest, ResolvedOptionsGiveTheSameFigures) {
  ForRandomCells(2, [](v1::EvaluateRequest request, const v1::Evaluation& got) {
    if (!Runs(got.fit())) return;
    *request.mutable_options() = got.options();
    const v1::Evaluation again = Ask(request);
    EXPECT_THAT(again.memory(), EqualsProto(got.memory()));
    EXPECT_THAT(again.speed(), EqualsProto(got.speed()));
  });
}

TEST(PropertyTest, MoreContextNeverNeedsLessMemory) {
  ForRandomCells(3, [](v1::EvaluateRequest request, const v1::Evaluation& got) {
    if (!got.has_memory() || got.options().context_tokens() < 4) return;
    request.mutable_options()->set_context_tokens(
        got.options().context_tokens() / 2);
    EXPECT_LE(Ask(request).memory().required_gib(),
              got.memory().required_gib());
  });
}

TEST(PropertyTest, SafeContextAndUserCountAreTheLastThatRunWell) {
  ForRandomCells(4, [](const v1::EvaluateRequest& request,
                       const v1::Evaluation& got) {
    if (!got.has_memory() || request.options().has_gpu_layers() ||
        request.options().has_cpu_moe_layers()) {
      return;
    }
    const auto with = [&](int32_t context, int32_t users) {
      v1::EvaluateRequest changed = request;
      changed.mutable_options()->set_context_tokens(context);
      changed.mutable_options()->set_concurrency(users);
      return Ask(changed);
    };
    // A default runtime may give way to another, which has limits of its own.
    const auto still_runs_well = [&](int32_t context, int32_t users) {
      const v1::Evaluation other = with(context, users);
      return other.fit() == v1::FIT_RUNS_WELL &&
             (other.memory().kv_pool_gib() > 0) ==
                 (got.memory().kv_pool_gib() > 0);
    };
    const int32_t users = got.options().concurrency();
    const int32_t safe = got.safe_context_tokens();
    EXPECT_TRUE(safe == 0 || with(safe, users).fit() == v1::FIT_RUNS_WELL);
    EXPECT_FALSE(still_runs_well(safe + 256, users));
    // Under traffic, further users queue.
    if (request.options().has_traffic()) return;
    const int32_t context = got.options().context_tokens();
    const int32_t most = got.max_concurrency();
    EXPECT_TRUE(most == 0 || with(context, most).fit() == v1::FIT_RUNS_WELL);
    EXPECT_FALSE(most < MaxConcurrency() && still_runs_well(context, most + 1));
  });
}

TEST(PropertyTest, MoreBandwidthIsNeverSlower) {
  ForRandomCells(5, [](v1::EvaluateRequest request, const v1::Evaluation& got) {
    if (!Runs(got.fit()) || request.has_machine()) return;
    const Catalog& catalog = *SharedCatalog();
    v1::Hardware faster = catalog.contents().hardware(
        Unwrap(catalog.Find(EntryKind::kHardware, request.hardware())));
    faster.set_bandwidth_gb_per_second(1.5 * faster.bandwidth_gb_per_second());
    *request.mutable_custom_hardware() = faster;
    const v1::Speed speed = Ask(request).speed();
    EXPECT_GE(speed.decode_tokens_per_second(),
              got.speed().decode_tokens_per_second());
    EXPECT_GE(speed.prefill_tokens_per_second(),
              got.speed().prefill_tokens_per_second());
  });
}

// The naive twin tries every placement. The host is given about what must move,
// which is where the usual placement fails.
TEST(PropertyTest, WhateverRunsWhenPlacedByHandRunsWhenPlacedAutomatically) {
  const auto estimator = Estimator::Create(SharedCatalog());
  const PreparedCatalog& catalog = estimator->catalog();
  const v1::CatalogFile& all = catalog.contents();
  const auto runs_by_hand = [&](Cell cell) {
    const int layers = cell.model->layout.layer_count();
    const int expert_layers = cell.model->layout.has_experts() ? layers : 0;
    for (int on_gpu = layers + 2; on_gpu >= 0; --on_gpu) {
      cell.options.set_gpu_layers(on_gpu);
      for (int experts = 0; experts <= expert_layers; ++experts) {
        cell.options.set_cpu_moe_layers(experts);
        if (Runs(estimator->Estimate(cell).fit)) return true;
      }
    }
    return false;
  };
  Dice dice(7);
  int squeezed = 0;
  for (int model = 0; model < all.models_size(); ++model) {
    Cell cell = {
        .model = &catalog.model(model),
        .machine = &catalog.bare_device(
            IndexOfId(all.hardware(),
                      dice.OneOf({"gtx-1050-ti-4gb", kRtx3060, kRtx4090}))),
        .quant = IndexOfId(all.quants(), dice.OneOf({"Q4_K_M", "Q8_0"})),
        .workload = dice.Below(all.workloads_size()),
        .runtime = IndexOfId(all.runtimes(),
                             dice.OneOf({"llama.cpp", "llama.cpp", "ollama"}))};
    cell.options.set_device_count(dice.OneOf({1, 1, 2, 3}));
    cell.options.set_host_memory_gib(1e5);
    v1::Evaluation roomy;
    estimator->Evaluate(cell, &roomy);
    if (roomy.fit() != v1::FIT_OFFLOAD) continue;
    const double moved_gib = roomy.memory().offloaded_gib();
    const double embedding_gib =
        roomy.memory().file_gib() - roomy.memory().weights_gib();
    cell.options.set_host_memory_gib(std::max(
        0.0, moved_gib + embedding_gib - (0.1 * (1 + dice.Below(25)))));
    v1::Evaluation chosen;
    estimator->Evaluate(cell, &chosen);
    ASSERT_EQ(Runs(chosen.fit()), runs_by_hand(cell))
        << chosen.ShortDebugString();
    const Figures swept = estimator->EstimateOnEveryDevice(
        cell)[IndexOfId(all.hardware(), chosen.hardware_id())];
    EXPECT_EQ(swept.decode_tokens_per_second,
              chosen.speed().decode_tokens_per_second());
    squeezed +=
        Runs(chosen.fit()) && chosen.memory().offloaded_gib() < moved_gib;
  }
  EXPECT_GT(squeezed, 50);
}

// In an optimised build the first is the vector loop,
// and the second is scalar.
TEST(PropertyTest, TheVectorLoopGivesTheScalarBitsAndRespectsItsBounds) {
  const auto estimator = Estimator::Create(SharedCatalog());
  const v1::CatalogFile& all = SharedCatalog()->contents();
  const auto bits = [](const Figures& figures) {
    return std::bit_cast<std::array<uint32_t, sizeof(Figures) / 4>>(figures);
  };
  Dice dice(6);
  for (int model = 0; model < all.models_size(); model += 3) {
    Cell cell =
        Unwrap(CellWithOptions(estimator->catalog(), dice.AnyOptions()));
    cell.model = &estimator->catalog().model(model);
    cell.quant = dice.Below(all.quants_size());
    cell.workload = dice.Below(all.workloads_size());
    cell.options.set_device_count(dice.OneOf({1, 1, 2, 3}));
    const std::vector<Figures> vector = estimator->EstimateOnEveryDevice(cell);
    for (int device = 0; device < all.hardware_size(); ++device) {
      cell.machine = &estimator->catalog().bare_device(device);
      const Figures scalar = estimator->Estimate(cell);
      ASSERT_EQ(bits(vector[device]), bits(scalar))
          << model << " on " << device;
      ASSERT_LE(scalar.score, ScoreCeiling(estimator->catalog(), cell));
      ASSERT_FALSE(estimator->PlainlyFails(cell) && Runs(scalar.fit));
    }
  }
}

}  // namespace

}  // namespace fitmatrix
