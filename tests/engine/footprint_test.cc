// Holds the estimates of memory to what the allocator really hands out.

#include "engine/sweep/footprint.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "engine/request/buyer.h"
#include "gtest/gtest.h"
#include "tests/engine/asking.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

constexpr int kOwnEntryCount = 2000;

// The most that has been allocated since it was made, at any look.
class HeapWatch {
 public:
  // A sweep calls this as it polls for cancellation.
  bool operator()() const {
    Look();
    return false;
  }
  void Look() const {
    const int64_t now = Allocated() - before_;
    if (now > peak_) peak_ = now;
  }
  int64_t peak() const { return peak_; }

 private:
  static int64_t Allocated() {
    const struct mallinfo2 info = mallinfo2();
    return static_cast<int64_t>(info.uordblks + info.hblkhd);
  }

  const int64_t before_ = Allocated();
  mutable std::atomic<int64_t> peak_ = 0;
};

class FootprintTest : public ::testing::Test {
 protected:
  void SetUp() override {
#ifdef FITMATRIX_SANITIZED
    GTEST_SKIP() << "a sanitizer has an allocator of its own";
#endif
    // What the engine makes once, on first use, is no call's.
    MeasureMatrix(ParseText<v1::EvaluateMatrixRequest>(
        "limit: 1 include_recommendations: true"));
  }

  struct Bytes {
    int64_t estimated = 0;
    int64_t used = 0;
  };

  // The server counts the request itself apart, for the copy that is kept.
  static Bytes MeasureMatrix(const v1::EvaluateMatrixRequest& request) {
    const HeapWatch heap;
    const auto stream = Unwrap(SharedEngine().OpenMatrix(request));
    while (!stream->done()) {
      v1::EvaluateMatrixResponse message;
      EXPECT_TRUE(stream->Next(heap, &message).ok());
      v1::EvaluateMatrixResponse().Swap(&message);
      heap.Look();
    }
    return {.estimated = static_cast<int64_t>(request.SpaceUsedLong()) +
                         EntryBytes(SharedEngine().catalog(), request,
                                    MatrixLimits().max_axis_names) +
                         stream->sweep_bytes(),
            .used = heap.peak()};
  }

  static void ExpectClose(const Bytes& bytes) {
    EXPECT_GE(bytes.estimated, bytes.used);
    EXPECT_LE(bytes.estimated, 4 * bytes.used);
  }

  template <typename Request>
  static Request WithMachines(const std::string& text, int group_count) {
    auto request = ParseText<Request>(text);
    for (int i = 0; i < kOwnEntryCount; ++i) {
      v1::Machine& machine = *request.add_machines();
      machine.set_id(absl::StrCat("m", i));
      machine.set_price(1000 + i);
      for (int group = 0; group < group_count; ++group) {
        v1::DeviceGroup& devices = *machine.add_devices();
        devices.set_hardware(group % 2 == 0 ? "rtx-4090-24gb"
                                            : "rtx-3090-24gb");
        devices.set_count(group_count == 1 ? 8 : 1);
      }
    }
    return request;
  }
};

TEST_F(FootprintTest, CustomModels) {
  auto request =
      ParseText<v1::EvaluateMatrixRequest>("hardware: 't4-16gb' limit: 1");
  for (int i = 0; i < kOwnEntryCount; ++i) {
    v1::Model& model = *request.add_custom_models();
    model.set_id(absl::StrCat("m", i));
    model.set_parameter_count(1'000'000'000 + i);
  }
  ExpectClose(MeasureMatrix(request));
}

TEST_F(FootprintTest, CustomDevices) {
  auto request = ParseText<v1::EvaluateMatrixRequest>(
      "models: 'qwen3-8b' workloads: 'chat' explain: true limit: 1 "
      "options { concurrency: 4 }");
  for (int i = 0; i < kOwnEntryCount; ++i) {
    v1::Hardware& device = *request.add_custom_hardware();
    device.set_id(absl::StrCat("d", i));
    device.set_vendor("NVIDIA");
    device.set_memory_gib(8 + (i % 64));
    device.set_bandwidth_gb_per_second(100 + i);
  }
  ExpectClose(MeasureMatrix(request));
}

TEST_F(FootprintTest, Machines) {
  for (const int group_count : {1, 2, 16}) {
    ExpectClose(MeasureMatrix(WithMachines<v1::EvaluateMatrixRequest>(
        "models: 'qwen3-8b' workloads: 'chat' explain: true limit: 1",
        group_count)));
  }
}

TEST_F(FootprintTest, TheCatalogsDevices) {
  for (const char* options :
       {"runtime: 'llama.cpp'", "concurrency: 4 kv_cache_type: 'fp8'"}) {
    ExpectClose(MeasureMatrix(ParseText<v1::EvaluateMatrixRequest>(absl::StrCat(
        "models: 'qwen3-8b' workloads: 'chat' explain: true limit: 1 options {",
        options, "}"))));
  }
}

TEST_F(FootprintTest, Recommendations) {
  ExpectClose(MeasureMatrix(ParseText<v1::EvaluateMatrixRequest>(
      "quants: 'Q4_K_M' hardware: ['t4-16gb', 'rtx-3060-12gb'] limit: 2000 "
      "include_recommendations: true")));
}

TEST_F(FootprintTest, ABuyersCandidates) {
  auto request = ParseText<v1::EvaluateRequest>(
      "model: 'qwen3-32b' hardware: 'rtx-3060-12gb'");
  auto machines = WithMachines<v1::PlanServingRequest>("", 2).machines();
  request.mutable_buyer()->mutable_candidates()->Add(
      machines.begin(), machines.begin() + kMaxCandidates);
  const HeapWatch heap;
  std::jthread watcher([&](const std::stop_token& done) {
    while (!done.stop_requested()) heap.Look();
  });
  EXPECT_TRUE(SharedEngine().Evaluate(request).ok());
  watcher = {};
  EXPECT_GE(EntryBytes(request) + request.SpaceUsedLong(), heap.peak());
}

TEST_F(FootprintTest, Plans) {
  for (const int group_count : {1, 2}) {
    const auto request = WithMachines<v1::PlanServingRequest>(
        "model: 'qwen3-8b' quants: 'BF16' runtimes: 'vllm' "
        "options { traffic { requests_per_second: 1 } }",
        group_count);
    const HeapWatch heap;
    EXPECT_TRUE(
        PlanServing(Unwrap(SharedEngine().OpenPlan(request)), heap).ok());
    ExpectClose({.estimated = static_cast<int64_t>(request.SpaceUsedLong()) +
                              EntryBytes(request, kOwnEntryCount),
                 .used = heap.peak()});
  }
}

}  // namespace
}  // namespace fitmatrix
