// Resuming, paging, cancelling and limiting a stream.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "engine/sweep/grid_order.h"
#include "engine/sweep/resume_token.h"
#include "tests/engine/asking.h"

namespace fitmatrix {
namespace {

v1::EvaluateMatrixRequest ThreeBatchRequest() {
  return ParseText<v1::EvaluateMatrixRequest>(
      "hardware: ['rtx-4090-24gb', 't4-16gb'] quants: ['Q4_K_M', 'Q8_0'] "
      "workloads: 'rag'");
}

auto IsInvalid(const std::string& text) {
  return FailsWith(absl::StatusCode::kInvalidArgument, text);
}

TEST(ResumeTest, ContinuesAfterAnyMessage) {
  v1::EvaluateMatrixRequest request = ThreeBatchRequest();
  request.set_limit(600);
  const auto messages = Drain(request);
  ASSERT_EQ(messages.size(), 3);
  request.set_resume_token(messages[0].resume_token());
  const auto rest = Drain(request);
  ASSERT_EQ(rest.size(), 2);
  EXPECT_EQ(rest[0].SerializeAsString(), messages[1].SerializeAsString());
  EXPECT_EQ(rest[1].SerializeAsString(), messages[2].SerializeAsString());
  request.set_resume_token(messages[2].resume_token());
  const auto none = Drain(request);
  ASSERT_EQ(none.size(), 1);
  EXPECT_EQ(none[0].rows_size(), 0);
  EXPECT_EQ(none[0].summary().row_count(), 600);
}

TEST(ResumeTest, RefusesDamageAndOtherRequestsAndCatalogs) {
  v1::EvaluateMatrixRequest request = ThreeBatchRequest();
  const std::string token = Drain(request)[0].resume_token();
  for (size_t i = 0; i < token.size(); ++i) {
    std::string damaged = token;
    damaged[i] = damaged[i] == 'A' ? 'B' : 'A';
    request.set_resume_token(damaged);
    EXPECT_THAT(SharedEngine().OpenMatrix(request), IsInvalid("damaged"));
  }
  request.set_resume_token(token);
  v1::CatalogFile repriced = SharedCatalog()->contents();
  repriced.mutable_hardware(0)->set_price_usd(1);
  EXPECT_THAT(
      Engine::Create(Unwrap(Catalog::Create(repriced)))->OpenMatrix(request),
      IsInvalid("another catalog"));
  request.set_rank_by(v1::RANK_BY_DECODE);
  EXPECT_THAT(SharedEngine().OpenMatrix(request), IsInvalid("another request"));
}

TEST(ResumeTest, RefusesAPlaceThatNoStreamReaches) {
  v1::EvaluateMatrixRequest request = ThreeBatchRequest();
  request.set_offset(3);
  request.set_limit(4);
  const ResumeTokens tokens(request, SharedCatalog()->version());
  request.set_resume_token(tokens.Write({.row_count = 7}));
  EXPECT_TRUE(SharedEngine().OpenMatrix(request).ok());
  request.set_resume_token(tokens.Write({.row_count = 8}));
  EXPECT_THAT(SharedEngine().OpenMatrix(request),
              IsInvalid("past the request's limit"));
}

TEST(OffsetTest, PagesJoinUpAndRanksCountFromTheTop) {
  for (const char* order :
       {"", "rank_by: RANK_BY_NONE", "pareto_only: true", "basket {}",
        "best_per: AXIS_HARDWARE shard_count: 2"}) {
    auto request = ParseText<v1::EvaluateMatrixRequest>(
        std::string("models: 'qwen3-8b' quants: 'Q4_K_M' workloads: 'chat' "
                    "limit: 12 ") +
        order);
    const std::vector<v1::Row> whole = RowsOf(request);
    ASSERT_GT(whole.size(), 2);
    std::vector<v1::Row> joined;
    request.set_limit(4);
    for (const int offset : {0, 4, 8}) {
      request.set_offset(offset);
      const v1::EvaluateMatrixResponse page = Drain(request).at(0);
      EXPECT_EQ(page.summary().row_count(), page.rows_size());
      joined.insert(joined.end(), page.rows().begin(), page.rows().end());
    }
    ASSERT_EQ(joined.size(), whole.size()) << order;
    for (size_t i = 0; i < whole.size(); ++i)
      EXPECT_THAT(joined[i], EqualsProto(whole[i])) << order;
  }
}

TEST(OffsetTest, IsCountedOnceWhenAStreamResumes) {
  v1::EvaluateMatrixRequest request = ThreeBatchRequest();
  request.set_offset(70);
  request.set_limit(260);
  request.set_resume_token(Drain(request)[0].resume_token());
  const v1::EvaluateMatrixResponse rest = Drain(request).at(0);
  ASSERT_EQ(rest.rows_size(), 10);
  EXPECT_EQ(rest.rows(9).rank(), 330);
  EXPECT_EQ(rest.summary().row_count(), 260);
}

TEST(OffsetTest, PastTheEndGivesNoRows) {
  v1::EvaluateMatrixRequest request = ThreeBatchRequest();
  request.set_offset(std::numeric_limits<int64_t>::max());
  request.set_limit(std::numeric_limits<int64_t>::max());
  const v1::EvaluateMatrixResponse only = Drain(request).at(0);
  EXPECT_EQ(only.rows_size(), 0);
  EXPECT_TRUE(only.has_summary());
  EXPECT_EQ(only.summary().row_count(), 0);
}

TEST(DisplayTest, ARowHasNamesAndAReasonOnlyIfAsked) {
  auto request = ParseText<v1::EvaluateMatrixRequest>(R"pb(
    custom_models { id: "big" name: "Big One" parameter_count: 900000000000 }
    custom_hardware { name: "Card" memory_gib: 8 bandwidth_gb_per_second: 300 }
    machines {
      name: "Desk"
      devices { hardware: "t4-16gb" count: 2 }
    }
    quants: "Q8_0"
    workloads: "chat"
    device_counts: 2
  )pb");
  EXPECT_EQ(RowsOf(request).at(0).reason(), "");
  request.set_include_display(true);
  const std::vector<v1::Row> rows = RowsOf(request);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].model_name(), "Big One");
  EXPECT_EQ(rows[0].hardware_name(), "2 x Card");
  EXPECT_EQ(rows[1].hardware_name(), "Desk");
  EXPECT_THAT(rows[1].reason(), ::testing::HasSubstr("GiB is available"));
}

TEST(GridOrderTest, EveryCellInTurnIsWhatASweepKeeps) {
  auto request = ParseText<v1::EvaluateMatrixRequest>(
      "models: ['qwen3-8b', 'qwen3-32b'] hardware: ['4090', 'T4'] quants: "
      "['Q8_0', 'FP8'] device_counts: [1, 2] workloads: 'chat' offset: 3 "
      "rank_by: RANK_BY_NONE shard_count: 1");
  const std::vector<v1::Row> direct = RowsOf(request);
  request.mutable_filter()->set_worst_fit(v1::FIT_UNSUPPORTED);
  const std::vector<v1::Row> swept = RowsOf(request);
  ASSERT_EQ(direct.size(), (2 * 2 * 2 * 2) - 3);
  ASSERT_EQ(swept.size(), direct.size());
  for (size_t i = 0; i < swept.size(); ++i)
    EXPECT_THAT(direct[i], EqualsProto(swept[i]));
}

TEST(GridOrderTest, KeepsWhatSortingWould) {
  constexpr int64_t kCellCount = 1'000'003;  // Prime, so no index repeats.
  std::vector<Key> keys;
  for (uint64_t i = 1; i <= 5000; ++i)
    keys.push_back({.index = i * 7919 * 31 % kCellCount});
  for (const size_t count : {1, 700, 5000, 6000}) {
    const auto sink = KeepFirstInGridOrder(kCellCount, count);
    Key cutoff = kLastKey;
    for (const Key& key : keys) {
      if (key < cutoff) cutoff = sink->Add({&key, 1});
    }
    std::vector<Key> sorted = keys;
    std::ranges::sort(sorted);
    sorted.resize(std::min(count, sorted.size()));
    EXPECT_TRUE(sink->Take() == sorted) << count;
  }
}

TEST(CancelTest, StopsASweepEarly) {
  const auto stream = Unwrap(SharedEngine().OpenMatrix(
      ParseText<v1::EvaluateMatrixRequest>("rank_by: RANK_BY_DECODE")));
  std::atomic<int> poll_count = 0;
  v1::EvaluateMatrixResponse message;
  EXPECT_EQ(stream->Next([&] { return ++poll_count > 10; }, &message).code(),
            absl::StatusCode::kCancelled);
  EXPECT_LT(poll_count, 1000);  // A whole sweep polls for each of 29,000 lines.
}

TEST(MatrixFilterTest, SelectsByFactsOfModelsAndDevices) {
  const auto count = [](const std::string& filter) {
    return RowsOf(ParseText<v1::EvaluateMatrixRequest>(
                      R"pb(
                        custom_models {
                          id: "a"
                          parameter_count: 1000000000
                          license: "mit"
                          capabilities: CAPABILITY_TOOLS
                        }
                        custom_models { id: "b" parameter_count: 3000000000 }
                        hardware: [ "rtx-4090-24gb", "m4-10c-16gb", "t4-16gb" ]
                        quants: "Q4_K_M"
                        workloads: "chat")pb" +
                      ("filter {" + filter + "}")))
        .size();
  };
  EXPECT_EQ(count(""), 2 * 3);
  EXPECT_EQ(count("vendors: 'nvidia'"), 2 * 2);
  EXPECT_EQ(count("segments: SEGMENT_MAC"), 2 * 1);
  EXPECT_EQ(count("max_power_watts: 100"), 2 * 2);
  EXPECT_EQ(count("licenses: 'MIT'"), 1 * 3);
  EXPECT_EQ(count("capabilities: CAPABILITY_TOOLS"), 1 * 3);
  EXPECT_EQ(count("min_parameter_count: 2000000000"), 1 * 3);
  EXPECT_EQ(count("max_parameter_count: 500000000"), 0);
}

TEST(SweepCostTest, FollowsTheWorkAndNotTheCountOfCells) {
  const auto open = [](const std::string& text) {
    return Unwrap(SharedEngine().OpenMatrix(
        ParseText<v1::EvaluateMatrixRequest>(text + " limit: 1")));
  };
  const auto cost_of = [&](const std::string& text) {
    return open(text)->weighted_cell_count();
  };
  const auto per_cell = [&](const std::string& text) {
    return cost_of(text) / open(text)->cell_count();
  };
  EXPECT_EQ(per_cell(""), 1);
  // Each line's terms are worked out for one cell.
  EXPECT_GT(per_cell("hardware: 'T4'"), 40);
  EXPECT_GT(cost_of("hardware: ['T4', '2x T4']"),
            1.5 * cost_of("hardware: ['T4', 'L4']"));
  EXPECT_GT(per_cell("quants: 'Q4_K_M' options { traffic {} }"), 40);
  EXPECT_LT(cost_of("filter { max_parameter_count: 2000000000 }"),
            cost_of("") / 2);
  EXPECT_EQ(cost_of("explain: true filter { vendors: 'amd' }"), cost_of(""));
  EXPECT_EQ(cost_of("explain: true filter { min_score: 50 }"), 2 * cost_of(""));

  EXPECT_THAT(SharedEngine().OpenMatrix(
                  ParseText<v1::EvaluateMatrixRequest>("hardware: 'T4'"),
                  {.max_sweep_cost = 1'000'000}),
              IsInvalid("max_sweep_cost"));
}

TEST(MatrixRequestTest, RefusalsNameTheFieldOrTheLimit) {
  const MatrixLimits limits = {.max_axis_names = 2,
                               .max_cells = 40'000'000,
                               .max_ranked_rows = 1000,
                               .max_recommended_rows = 10};
  const std::pair<const char*, const char*> cases[] = {
      {"limit: -1", "limit"},
      {"offset: -1", "offset"},
      {"offset: 1000 limit: 1", "max_ranked_rows"},
      {"rank_by: 42", "rank_by"},
      {"best_per: AXIS_UNSPECIFIED", "best_per"},
      {"filter { max_price_usd: nan }", "filter.max_price_usd"},
      {"filter { worst_fit: 9 }", "filter.worst_fit"},
      {"device_counts: 0", "device_counts"},
      {"device_counts: 2 options { device_count: 2 }", "device_counts"},
      {"shard_index: 2 shard_count: 2", "shard_index"},
      {"shard_count: 2 pareto_only: true", "shard_count"},
      {"custom_models { parameter_count: -1 }",
       "custom_models[0].parameter_count"},
      {"custom_models [{ parameter_count: 9000000 }, { parameter_count: "
       "9000000 }]",
       "custom_models[1].id"},
      {"quants: ['F16', 'F16', 'F16']", "max_axis_names"},
      {"device_counts: [1, 2] limit: 1", "max_cells"},
      {"limit: 1001", "max_ranked_rows"},
      {"limit: 11 include_recommendations: true", "max_recommended_rows"}};
  for (const auto& [text, name] : cases) {
    EXPECT_THAT(SharedEngine().OpenMatrix(
                    ParseText<v1::EvaluateMatrixRequest>(text), limits),
                IsInvalid(name));
  }
}

}  // namespace

}  // namespace fitmatrix
