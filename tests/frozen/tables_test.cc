// Reads the fleets, pairings, measurements and scores of every release.

#include <string>
#include <vector>

#include "catalog/fleet.h"
#include "engine/calibrate/measurements.h"
#include "engine/quality/benchmarks.h"
#include "engine/quality/blend.h"
#include "engine/quality/scores.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/commands/pairings_file.h"
#include "tests/catalog/built_in.h"
#include "tests/frozen/frozen_files.h"

namespace fitmatrix {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

auto IsMachine(const std::string& text) {
  return EqualsProto(ParseText<v1::Machine>(text));
}

auto IsRequest(const std::string& text) {
  return EqualsProto(ParseText<v1::EvaluateRequest>(text));
}

std::vector<Measurement> FrozenMeasurements(const std::string& name) {
  std::vector<std::string> notes;
  auto rows = Unwrap(ParseMeasurements(FrozenText(name), name, &notes));
  EXPECT_THAT(notes, IsEmpty());
  return rows;
}

TEST(FrozenTableTest, Release2sFleet) {
  std::vector<std::string> notes;
  EXPECT_THAT(Unwrap(ParseFleet(BuiltIn(), FrozenText("release_2/fleet.csv"),
                                &notes, "EUR")),
              ElementsAre(IsMachine(R"(
        id: "A-1" name: "Tower" devices { hardware: "rtx-3060-12gb" count: 2 }
        host { memory_gib: 64 bandwidth_gb_per_second: 51.2 }
        price: 1500 price_kind: PRICE_KIND_SYSTEM
        labels { key: "url" value: "https://example.com/a-1" })"),
                          // 2 x 700 + 1,600.
                          IsMachine(R"(
        id: "lab" name: "Lab" devices { hardware: "rtx-3090-24gb" count: 2 }
        devices { hardware: "rtx-4090-24gb" count: 1 } host { memory_gib: 128 }
        price: 3000 price_kind: PRICE_KIND_CARD
        labels { key: "rack" value: "r4" })"),
                          IsMachine(R"(
        id: "C-3" name: "Rented" devices { hardware: "l4-24gb" count: 2 }
        host { memory_gib: 96 } price_per_hour: 1.25)")));
  EXPECT_THAT(notes, ElementsAre(::testing::HasSubstr("2 lines as one")));
}

TEST(FrozenTableTest, Release2sPairings) {
  const PairingsFile table =
      Unwrap(ParsePairings(FrozenText("release_2/pairings.csv"), {}));
  EXPECT_EQ(table.note, "");
  ASSERT_EQ(table.pairings.size(), 1);
  EXPECT_THAT(table.pairings[0].request, IsRequest(R"(
    model: "qwen3-30b-a3b" hardware: "rtx-3090-24gb" quant: "Q4_K_M"
    workload: "chat" file_gib: 17.3
    options {
      mode: MODE_SCALE_OUT runtime: "llama.cpp" backend: "cuda"
      context_tokens: 32768 cached_tokens: 100 prompt_tokens: 2000
      output_tokens: 300 kv_cache_type: "q8_0" flash_attention: false
      concurrency: 4 device_count: 8 gpu_layers: 40 cpu_moe_layers: 10
      host_memory_gib: 48 host_bandwidth_gb_per_second: 51.2
      reserved_memory_gib: 1.5 micro_batch_tokens: 1024 memory_utilization: 0.9
      image_count: 1 image_tokens: 256
      parallel { tensor: 2 pipeline: 2 expert: 4 attention_data: 2 }
      traffic { requests_per_second: 0.5 length_spread: 0.2
                requests_per_user: 10 max_running_requests: 3 }
      speculation { method: "draft" draft_model: "qwen3-0.6b" draft_tokens: 4
                    acceptance_rate: 0.7 }
    })"));

  const PairingsFile lines =
      Unwrap(ParsePairings(FrozenText("release_2/pairings.jsonl"), {}));
  ASSERT_EQ(lines.pairings.size(), 1);
  EXPECT_THAT(lines.pairings[0].request, IsRequest(R"(
    model: "qwen3-8b" machine { devices { hardware: "rtx-3090-24gb" count: 2 } }
    options { context_tokens: 8192 } buyer { whole_machine: true }
    sections: SECTION_UPGRADES)"));
}

// It fails for a new option, until the coming release's file uses it.
TEST(FrozenTableTest, SomeReleasesPairingsUseEveryOption) {
  UnsetFields unset(*v1::Options::descriptor());
  for (const std::string& text : FrozenTextsOfAllReleases("pairings.csv")) {
    const PairingsFile file = Unwrap(ParsePairings(text, {}));
    for (const Pairing& pairing : file.pairings)
      unset.Strike(pairing.request.options());
  }
  EXPECT_THAT(unset.names(), IsEmpty());
}

TEST(FrozenTableTest, Release2sSpeeds) {
  const std::vector<Measurement> rows =
      FrozenMeasurements("release_2/speeds.csv");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].metric, Metric::kPrefill);
  EXPECT_EQ(rows[0].trust, Trust::kSelfReported);
  EXPECT_EQ(rows[0].value, 900);
  const v1::Options& options = rows[0].request.options();
  EXPECT_EQ(options.micro_batch_tokens(), 256);
  EXPECT_EQ(options.host_bandwidth_gb_per_second(), 51.2);
  EXPECT_EQ(options.parallel().tensor(), 2);

  EXPECT_EQ(rows[1].metric, Metric::kGain);
  EXPECT_EQ(rows[1].value, 45.0 / 30);
  EXPECT_EQ(rows[1].request.hardware(), "rtx-3090-24gb+rtx-3060-12gb");
  EXPECT_THAT(rows[1].request.options().speculation(),
              EqualsProto(ParseText<v1::Speculation>(
                  "method: 'draft' draft_model: 'qwen3-0.6b' draft_tokens: 4 "
                  "acceptance_rate: 0.7")));
}

TEST(FrozenTableTest, Release2sServingRuns) {
  const std::vector<Measurement> rows =
      FrozenMeasurements("release_2/serving.csv");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].metric, Metric::kTpot);
  EXPECT_EQ(rows[0].value, 19.5);
  EXPECT_EQ(rows[1].metric, Metric::kTtft);
  EXPECT_EQ(rows[1].value, 310);
  // The 16 devices hold 2 replicas, each with half of the load. The context is
  // 100 + 1,024 + 256.
  EXPECT_THAT(rows[0].request, IsRequest(R"(
    model: "qwen3-30b-a3b" hardware: "h100-sxm-80gb" quant: "FP8"
    options {
      runtime: "vllm" kv_cache_type: "fp8" device_count: 8 concurrency: 32
      context_tokens: 1380 cached_tokens: 100 prompt_tokens: 1024
      output_tokens: 256 micro_batch_tokens: 4096 memory_utilization: 0.9
      parallel { tensor: 2 pipeline: 2 expert: 4 attention_data: 2 }
      traffic { requests_per_second: 5 requests_per_user: 5 length_spread: 0.2
                max_running_requests: 48 }
    })"));
}

TEST(FrozenTableTest, Release2sScores) {
  const BenchmarkTable benchmarks =
      Unwrap(ParseBenchmarks(FrozenText("release_2/benchmarks.csv")));
  EXPECT_THAT(benchmarks.anchor,
              ::testing::FieldsAre("house_v2", 80, 0.5, 2, 4));
  EXPECT_THAT(
      benchmarks.Describe("house_v2"),
      ::testing::FieldsAre(BenchmarkUse::kGeneral, "house", "Our own tests"));
  EXPECT_EQ(benchmarks.Describe("tickets").use, BenchmarkUse::kCode);

  const int small = Unwrap(BuiltIn().Find(EntryKind::kModel, "qwen3-8b"));
  const int large = Unwrap(BuiltIn().Find(EntryKind::kModel, "qwen3-32b"));
  std::vector<std::string> notes;
  const BenchmarkScores scores =
      Unwrap(ParseScores(FrozenText("release_2/scores.csv"), BuiltIn(), notes));
  EXPECT_EQ(scores.at("tickets").at(small).value, 44);  // The later one.
  EXPECT_TRUE(scores.at("house_v2").at(large).estimated);

  const EvidenceByModel blend =
      Unwrap(ParseBlend(FrozenText("release_2/blend.csv"), BuiltIn(), notes));
  EXPECT_THAT(blend.at(small).general,
              ElementsAre(::testing::FieldsAre(40.5, 4)));
  EXPECT_THAT(blend.at(small).code,
              ElementsAre(::testing::FieldsAre(36.5, 6.4)));
  EXPECT_THAT(blend.at(small).credits, ElementsAre("Our own tests"));
  EXPECT_THAT(notes, IsEmpty());
}

}  // namespace
}  // namespace fitmatrix
