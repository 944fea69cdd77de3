// The parallel sweep against its naive twin: evaluate everything, then sort.

#include "engine/sweep/sweep.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "engine/answer/estimator.h"
#include "engine/sweep/ranking.h"
#include "oneapi/tbb/task_arena.h"
#include "tests/engine/naive_matrix.h"
#include "tests/engine/random_matrix.h"
#include "tests/support/rounds.h"

namespace fitmatrix {
namespace {

// Sweeps once for every few rows, as a deep stream does for every half million.
std::vector<int> SweepInSmallPages(const v1::EvaluateMatrixRequest& request,
                                   size_t page_size, size_t block_size,
                                   size_t most_pages) {
  static const auto* const estimator =
      new auto(Estimator::Create(SharedCatalog()));
  const Grid grid = Unwrap(Grid::Create(*estimator, request, 100));
  Query query = Unwrap(Query::Create(grid, request));
  query.block_machine_count = block_size;
  Ranking ranking(grid, query);
  std::vector<int> order;
  for (std::optional<Key> after;;) {
    const std::vector<Key> page =
        Unwrap(ranking.Page(after, page_size, [] { return false; }));
    for (const Key& key : page) order.push_back(static_cast<int>(key.index));
    if (page.size() < page_size || --most_pages == 0) return order;
    after = page.back();
  }
}

// Makes `request` a basket of a few of its models.
void MakeBasket(Dice& dice, v1::EvaluateMatrixRequest& request) {
  request.mutable_basket()->set_combine(
      static_cast<v1::Combine>(dice.Below(v1::Combine_ARRAYSIZE)));
  for (const int most = dice.OneOf({1, 2, 2, 3}); request.models_size() > most;)
    request.mutable_models()->RemoveLast();
  if (!absl::c_linear_search(request.quants(), "Q4_K_M"))
    request.add_quants("Q4_K_M");
  request.clear_best_per();
  if (dice.OneIn(4)) request.add_best_per(v1::AXIS_HARDWARE);
  if (dice.OneIn(6)) request.add_best_per(v1::AXIS_DEVICE_COUNT);
}

void ExpectCounts(const v1::MatrixSummary& summary, const v1::Filter& filter,
                  const std::vector<NaiveCell>& cells, size_t row_count) {
  std::map<std::string, int64_t> dropped;
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Filter::GetReflection()->ListFields(filter, &fields);
  for (const auto* field : fields) dropped[field->name()] = 0;
  for (const NaiveCell& cell : cells) {
    for (const std::string& field : cell.failed_fields) ++dropped[field];
  }
  EXPECT_EQ(summary.matched_count(), row_count);
  const decltype(dropped) counted(summary.dropped_counts().begin(),
                                  summary.dropped_counts().end());
  EXPECT_EQ(counted, dropped);
}

// Returns how many rows it compared.
int64_t ExpectNaiveAnswer(v1::EvaluateMatrixRequest request) {
  SCOPED_TRACE(request.ShortDebugString());
  const std::vector<NaiveCell> cells = EvaluateEach(request);
  std::vector<NaiveRow> naive = NaiveRows(request, cells);
  std::vector<int> order;
  order.reserve(naive.size());
  for (const NaiveRow& row : naive) order.push_back(row.standing.index);
  EXPECT_EQ(SweepInSmallPages(request, 1 + (order.size() / 4), 256, 5), order);
  // Short pages and small blocks let the bounds skip the most.
  order.resize(std::min<size_t>(order.size(), 6));
  EXPECT_EQ(SweepInSmallPages(request, 2, 3, 3), order);

  request.set_explain(true);
  const std::vector<v1::EvaluateMatrixResponse> messages = Drain(request);
  ExpectCounts(messages.back().summary(), request.filter(), cells,
               naive.size());
  if (request.limit() > 0)
    naive.resize(std::min<size_t>(naive.size(), request.limit()));
  EXPECT_EQ(messages.back().summary().row_count(), naive.size());
  size_t next = 0;
  for (const v1::EvaluateMatrixResponse& message : messages) {
    for (const v1::Row& row : message.rows()) {
      if (::testing::Test::HasFailure()) return 0;
      v1::Row want;
      *want.mutable_evaluation() = cells[naive[next].standing.index].answer;
      for (const int member : naive[next].members)
        *want.add_members() = cells[member].answer;
      want.set_rank(static_cast<int64_t>(++next));
      EXPECT_EQ(row.SerializeAsString(), want.SerializeAsString());
    }
  }
  return std::ssize(naive);
}

TEST(SweepTest, EqualsEvaluateEverythingThenSort) {
  Dice dice(11);
  int64_t row_count = 0;
  for (int round = 0; round < Rounds(160) && !HasFailure(); ++round)
    row_count += ExpectNaiveAnswer(RandomMatrix(dice));
  EXPECT_GT(row_count, Rounds(1000));
}

TEST(SweepTest, ABasketEqualsItsNaiveTwin) {
  Dice dice(13);
  int64_t row_count = 0;
  for (int round = 0; round < Rounds(80) && !HasFailure(); ++round) {
    v1::EvaluateMatrixRequest request = RandomMatrix(dice);
    MakeBasket(dice, request);
    row_count += ExpectNaiveAnswer(request);
  }
  EXPECT_GT(row_count, Rounds(100));
}

TEST(SweepTest, ShardsMergeToTheWholeAnswer) {
  Dice dice(12);
  for (int round = 0; round < Rounds(40); ++round) {
    v1::EvaluateMatrixRequest request = RandomMatrix(dice);
    request.set_pareto_only(false);
    if (dice.OneIn(4)) MakeBasket(dice, request);
    SCOPED_TRACE(request.ShortDebugString());
    const std::vector<v1::Row> whole = RowsOf(request);
    std::multimap<std::string, std::string> merged;
    request.set_shard_count(dice.OneOf({1, 2, 7}));
    for (int shard = 0; shard < request.shard_count(); ++shard) {
      request.set_shard_index(shard);
      for (const v1::Row& row : RowsOf(request)) {
        merged.emplace(row.sort_key(), row.evaluation().SerializeAsString());
      }
    }
    ASSERT_GE(merged.size(), whole.size());
    ASSERT_TRUE(request.limit() > 0 || merged.size() == whole.size());
    auto next = merged.begin();
    for (const v1::Row& row : whole) {
      ASSERT_EQ((next++)->second, row.evaluation().SerializeAsString());
    }
  }
}

// Large enough for many tasks, so that threads race and the bound skips lines.
TEST(SweepTest, SkippingAndThreadsChangeNothingOnALargeGrid) {
  const auto estimator = Estimator::Create(SharedCatalog());
  auto request = ParseText<v1::EvaluateMatrixRequest>(
      "quants: ['Q4_K_M', 'FP8'] workloads: 'coding'");
  const Grid grid = Unwrap(Grid::Create(estimator, request, 100));
  const auto cell_at = [&](uint64_t index) {
    Cell cell = grid.prototype;
    grid.MoveTo(index, &cell);
    return cell;
  };
  std::vector<std::pair<float, uint64_t>> all;
  all.reserve(grid.cell_count());
  for (int64_t index = 0; index < grid.cell_count(); ++index) {
    all.emplace_back(-estimator->Estimate(cell_at(index)).score, index);
  }
  std::ranges::sort(all);
  for (const bool per_model : {false, true}) {
    if (per_model) request.add_best_per(v1::AXIS_MODEL);
    std::vector<uint64_t> want;
    std::set<const PreparedModel*> seen;
    for (size_t i = 0; want.size() < 50; ++i) {
      if (seen.insert(cell_at(all[i].second).model).second || !per_model) {
        want.push_back(all[i].second);
      }
    }
    const Query query = Unwrap(Query::Create(grid, request));
    for (const int thread_count : {1, 2}) {
      std::vector<uint64_t> got;
      tbb::task_arena(thread_count).execute([&] {
        for (const Key& key :
             Unwrap(SweepPage(grid, query, {}, 50, [] { return false; }))) {
          got.push_back(key.index);
        }
      });
      EXPECT_EQ(got, want);
    }
  }
}

// A page that holds every row has no cutoff, and so skips nothing.
TEST(SweepTest, TheTopOfALargeGridIsTheStartOfAllItsRows) {
  const auto estimator = Estimator::Create(SharedCatalog());
  for (const v1::RankBy rank_by : {v1::RANK_BY_DECODE, v1::RANK_BY_TTFT,
                                   v1::RANK_BY_PRICE, v1::RANK_BY_VALUE}) {
    auto request = ParseText<v1::EvaluateMatrixRequest>(
        "quants: ['Q4_K_M', 'BF16'] workloads: ['rag', 'chat', 'coding']");
    const auto& models = SharedCatalog()->contents().models();
    for (int i = rank_by; i < models.size(); i += 32)
      request.add_models(models[i].id());
    request.set_rank_by(rank_by);
    const Grid grid = Unwrap(Grid::Create(estimator, request, 100));
    const auto page = [&](int64_t count) {
      return Unwrap(SweepPage(grid, Unwrap(Query::Create(grid, request)), {},
                              count, [] { return false; }));
    };
    const std::vector<Key> all = page(grid.cell_count());
    EXPECT_EQ(page(50), std::vector(all.begin(), all.begin() + 50));

    request.add_best_per(v1::AXIS_HARDWARE);
    std::vector<Key> best;
    std::set<size_t> seen;
    for (const Key& key : all) {
      if (seen.insert(grid.MachinePositionOf(key.index)).second)
        best.push_back(key);
    }
    EXPECT_EQ(page(1000), best);
    best.resize(50);
    EXPECT_EQ(page(50), best);
  }
}

}  // namespace

}  // namespace fitmatrix
