// Admission by memory: the budget, the sizing of requests, and the two at work.

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/core/memory_budget.h"
#include "server/core/parsed_size.h"
#include "tests/server/local_server.h"
#include "tests/support/busy_sweeps.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

constexpr int64_t kOneMib = 1 << 20;
constexpr char kDescribePath[] = "/fitmatrix.v1.CatalogService/DescribeModel";

auto IsExhausted(const std::string& text) {
  return FailsWith(absl::StatusCode::kResourceExhausted, text);
}

std::shared_ptr<MemoryAccount> NewCall() { return Caller().account; }

std::string Repeated(const std::string& bytes, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += bytes;
  return all;
}

TEST(MemoryBudgetTest, KeepsTheLastSixteenthForSmallLeases) {
  MemoryBudget budget(16 * kOneMib, 16 * kOneMib);
  MemoryLease first(&budget, NewCall());
  EXPECT_THAT(first.Resize((15 * kOneMib) + 1), IsExhausted("split"));
  EXPECT_TRUE(first.Resize(15 * kOneMib).ok());
  EXPECT_THAT(MemoryLease(&budget, NewCall()).Resize(kOneMib / 2),
              IsExhausted("try again later"));
  std::list<MemoryLease> small;
  for (int i = 0; i < 8; ++i)
    EXPECT_TRUE(
        small.emplace_back(&budget, NewCall()).Resize(kOneMib / 8).ok());
  EXPECT_THAT(MemoryLease(&budget, NewCall()).Resize(1),
              IsExhausted("max_memory_mib"));
  EXPECT_EQ(budget.held_bytes(), 16 * kOneMib);

  small.front().Settle(kOneMib);
  EXPECT_TRUE(first.Resize(14 * kOneMib).ok());
  small.clear();
  EXPECT_EQ(budget.held_bytes(), 14 * kOneMib);
}

TEST(MemoryBudgetTest, LargeLeasesKeepToTheirShareUnlessOneIsAlone) {
  MemoryBudget budget(1000 * kOneMib, 100 * kOneMib);
  MemoryLease first(&budget, NewCall());
  MemoryLease second(&budget, NewCall());
  EXPECT_TRUE(first.Resize(200 * kOneMib).ok());
  EXPECT_TRUE(second.Resize(31 * kOneMib).ok());
  EXPECT_THAT(second.Add(kOneMib), IsExhausted("max_large_calls_mib"));
  EXPECT_EQ(second.bytes(), 31 * kOneMib);
  EXPECT_TRUE(first.Resize(68 * kOneMib).ok());
  EXPECT_TRUE(second.Add(kOneMib).ok());
}

TEST(MemoryBudgetTest, TheLeasesOfOneCallCountAsOne) {
  MemoryBudget budget(320 * kOneMib, 100 * kOneMib);
  const Caller caller;
  MemoryLease request(&budget, caller.account);
  MemoryLease entries(&budget, caller.account);
  EXPECT_TRUE(request.Resize(150 * kOneMib).ok());
  EXPECT_TRUE(entries.Resize(150 * kOneMib).ok());
  EXPECT_THAT(entries.Add(1), IsExhausted("split"));
}

// Protobuf's own account of the parsed message is the twin.
TEST(ParsedSizeTest, BoundsWhatTheParserAllocates) {
  const v1::CatalogFile& catalog = BuiltInEngine().catalog().contents();
  v1::EvaluateMatrixRequest real;
  *real.mutable_custom_models() = catalog.models();
  *real.mutable_custom_hardware() = catalog.hardware();
  *real.mutable_machines() = catalog.machines();
  for (const std::string& wire :
       {real.SerializeAsString(),
        Repeated(std::string("\x2a\0", 2), 5000),      // Empty custom_models.
        Repeated(std::string("\x0a\0", 2), 5000),      // Empty names.
        Repeated("\x38\x01", 5000),                    // device_counts.
        "\x3a\x88\x27" + std::string(5000, '\x01'),    // The same, packed.
        Repeated(std::string("\xfa\x7f\0", 3), 5000),  // No such field.
        Repeated("\x2b\x08\x01\x2c", 5000)}) {         // Groups.
    v1::EvaluateMatrixRequest parsed;
    ASSERT_TRUE(parsed.ParseFromString(wire));
    google::protobuf::io::ArrayInputStream bytes(
        wire.data(), static_cast<int>(wire.size()), /*block_size=*/100);
    const int64_t size = Unwrap(ParsedSize(
        *v1::EvaluateMatrixRequest::descriptor(), bytes, 100 * kOneMib));
    const auto used = static_cast<int64_t>(parsed.SpaceUsedLong());
    EXPECT_GE(size, used) << wire.size();
    EXPECT_LE(size, 8 * used) << wire.size();
  }
}

TEST(MemoryAdmissionTest, EveryRpcRefusesEmptyEntriesUnparsed) {
  const LocalServer server;
  struct Flood {
    std::string path;
    std::string entry;
    std::string field;
  };
  for (const Flood& flood :
       {Flood{kMatrixPath, {"\x2a\0", 2}, "custom_models"},
        {kBatchPath, {"\x0a\0", 2}, "requests"},
        {"/fitmatrix.v1.FitService/PlanServing", {"\x42\0", 2}, "machines"},
        {kEvaluatePath, {"\xfa\x7f\0", 3}, "unknown fields"},
        {kDescribePath, {"\x22\0", 2}, "gguf_part_headers"}}) {
    EXPECT_THAT(
        RawCall(server.raw, flood.path, Repeated(flood.entry, 1'000'000))
            .Finish(),
        FailsWith(absl::StatusCode::kInvalidArgument,
                  flood.field + ": there are so many entries"));
  }
}

TEST(MemoryAdmissionTest, StalledStreamsOfCustomModelsKeepToTheBudget) {
  Limits limits;
  limits.max_memory_mib = 16;
  const LocalServer server(limits);
  v1::EvaluateMatrixRequest request = ParseText<v1::EvaluateMatrixRequest>(
      "hardware: 't4-16gb' rank_by: RANK_BY_NONE");
  for (int i = 0; i < 200; ++i) {
    v1::Model& model = *request.add_custom_models();
    model.set_id(absl::StrCat("m", i));
    model.set_parameter_count(1'000'000'000 + i);
  }
  // Each holds over 2 MiB of models.
  std::list<RawCall> streams;
  v1::EvaluateMatrixResponse first;
  while (
      streams.size() < 8 &&
      streams.emplace_back(server.raw, kMatrixPath, request.SerializeAsString())
          .Read(&first)) {
  }
  ASSERT_GE(streams.size(), 2);
  ASSERT_LT(streams.size(), 8);
  EXPECT_THAT(streams.back().Finish(), IsExhausted("max_memory_mib"));
  EXPECT_TRUE(server.client->Evaluate(OneCellRequest()).ok());
  streams.clear();
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "memory_held_bytes") == 0; }));
  EXPECT_TRUE(RawCall(server.raw, kMatrixPath, request.SerializeAsString())
                  .Read(&first));
}

TEST(MemoryAdmissionTest, AnswersThatAreNotReadSpareSmallCallsAndExpire) {
  Limits limits;
  limits.max_memory_mib = 4;
  limits.max_stream_seconds = 1;
  const LocalServer server(limits);
  const std::string list =
      ParseText<v1::ListModelsRequest>("page_size: 1000").SerializeAsString();
  std::list<RawCall> unread;
  for (int i = 0; i < 40; ++i) {
    unread.emplace_back(server.raw, "/fitmatrix.v1.CatalogService/ListModels",
                        list);
  }
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(server.service->MetricsText(),
                             R"(RESOURCE_EXHAUSTED",method="ListModels")");
  }));
  EXPECT_TRUE(server.client->Evaluate(OneCellRequest()).ok());
  EXPECT_TRUE(Eventually(
      [&] { return MetricValue(*server.service, "memory_held_bytes") == 0; }));
}

TEST(MemoryAdmissionTest, ABuyersCandidatesAreCounted) {
  Limits limits;
  limits.max_memory_mib = 4;
  const LocalServer server(limits);
  v1::EvaluateBatchRequest batch;
  v1::EvaluateRequest& request = *batch.add_requests() = OneCellRequest();
  for (int i = 0; i < 1000; ++i) {
    v1::Machine& offer = *request.mutable_buyer()->add_candidates();
    offer.set_id(absl::StrCat("offer", i));
    offer.add_devices()->set_hardware("t4-16gb");
  }
  EXPECT_THAT(server.client->Evaluate(request), IsExhausted("max_memory_mib"));
  EXPECT_THAT(
      RawCall(server.raw, kBatchPath, batch.SerializeAsString()).Finish(),
      IsExhausted("max_memory_mib"));
}

TEST(MemoryAdmissionTest, BatchesPlansAndHeadersThatWaitAreCounted) {
  Limits limits;
  limits.max_memory_mib = 4;
  const LocalServer server(limits);
  v1::EvaluateBatchRequest batch;
  for (int i = 0; i < 15'000; ++i) *batch.add_requests() = OneCellRequest();
  EXPECT_THAT(
      RawCall(server.raw, kBatchPath, batch.SerializeAsString()).Finish(),
      IsExhausted("max_memory_mib"));

  auto plan = ParseText<v1::PlanServingRequest>(
      "model: 'qwen3-8b' options { traffic { requests_per_second: 1 } }");
  for (int i = 0; i < 1'000; ++i)
    plan.add_hardware(absl::StrCat("t4 + ", i + 8, " GB RAM"));
  EXPECT_THAT(server.client->PlanServing(plan), IsExhausted("max_memory_mib"));

  const BusySweeps busy(*server.service);
  v1::DescribeModelRequest describe;
  describe.set_gguf_header(std::string(2 * kOneMib, 'x'));
  const RawCall waiting(server.raw, kDescribePath,
                        describe.SerializeAsString());
  EXPECT_TRUE(Eventually([&] {
    return MetricValue(*server.service, R"(queued_sweeps{size="small"})") == 1;
  }));
  EXPECT_THAT(server.client->DescribeModel(describe),
              IsExhausted("max_memory_mib"));
}

}  // namespace
}  // namespace fitmatrix
