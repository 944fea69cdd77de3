// A batch against the same requests one at a time.

#include "engine/batch.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "engine/sweep/parallel_fill.h"
#include "engine/sweep/parallel_for.h"
#include "tests/engine/asking.h"
#include "tests/engine/random_requests.h"

namespace fitmatrix {
namespace {

BatchStream OpenBatch(const v1::EvaluateBatchRequest& batch) {
  // The shared engine outlives every test, so nothing need own it.
  return {{std::shared_ptr<const Engine>(), &SharedEngine()}, batch};
}

TEST(BatchTest, GivesWhatEvaluateGivesInOrder) {
  const v1::CatalogFile& all = SharedCatalog()->contents();
  Dice dice(5);
  v1::EvaluateBatchRequest batch;
  for (int i = 0; i < 400; ++i) {
    v1::EvaluateRequest& request = *batch.add_requests();
    request.set_model(i % 150 == 7 ? "nobody"
                                   : dice.EntryOf(all.models()).id());
    request.set_hardware(dice.EntryOf(all.hardware()).id());
    request.set_quant(dice.OneOf({"Q4_K_M", "Q8_0", "BF16"}));
    request.set_view(i % 190 == 3 ? v1::VIEW_FULL : v1::VIEW_BASIC);
    if (request.view() == v1::VIEW_FULL) continue;
    if (dice.OneIn(8)) *request.mutable_machine() = dice.AnyMachine();
    if (dice.OneIn(4)) *request.mutable_options() = dice.AnyOptions();
  }
  // Leaves each result holding the answer to some other request.
  v1::EvaluateBatchRequest reversed = batch;
  std::reverse(reversed.mutable_requests()->pointer_begin(),
               reversed.mutable_requests()->pointer_end());
  v1::EvaluateBatchResponse reused;
  ASSERT_EQ(OpenBatch(reversed).Next([] { return false; }, &reused),
            absl::OkStatus());
  BatchStream stream = OpenBatch(batch);
  int next = 0;
  while (!stream.done()) {
    ASSERT_EQ(stream.Next([] { return false; }, &reused), absl::OkStatus());
    EXPECT_EQ(reused.catalog_version(), SharedCatalog()->version());
    for (const auto& result : reused.results()) {
      ASSERT_EQ(result.index(), next);
      const auto alone = SharedEngine().Evaluate(batch.requests(next++));
      EXPECT_EQ(result.error_code(), alone.status().raw_code());
      EXPECT_EQ(result.error_message(), alone.status().message());
      ASSERT_EQ(result.has_response(), alone.ok());
      if (!alone.ok()) continue;
      // Bytes are quicker to compare, but a map's are in no fixed order.
      if (result.response().SerializeAsString() == alone->SerializeAsString())
        continue;
      EXPECT_THAT(result.response(), EqualsProto(*alone));
    }
  }
  EXPECT_EQ(next, 400);
}

TEST(BatchTest, AnEmptyOneStillNamesItsVersions) {
  BatchStream stream = OpenBatch({});
  v1::EvaluateBatchResponse message;
  ASSERT_FALSE(stream.done());
  ASSERT_EQ(stream.Next([] { return false; }, &message), absl::OkStatus());
  EXPECT_TRUE(stream.done());
  EXPECT_NE(message.engine_version(), "");
}

TEST(BatchTest, CancellingStopsIt) {
  v1::EvaluateBatchRequest batch;
  for (int i = 0; i < 1000; ++i) batch.add_requests()->set_view(v1::VIEW_BASIC);
  std::atomic<int> poll_count = 0;
  v1::EvaluateBatchResponse message;
  EXPECT_EQ(
      OpenBatch(batch).Next([&] { return ++poll_count > 5; }, &message).code(),
      absl::StatusCode::kCancelled);
  EXPECT_LE(poll_count, 6 + ParallelThreadCount());
}

TEST(WriteUntilFullTest, EndsAMessageWithTheItemThatFillsIt) {
  std::atomic<int> written_count = 0;
  const auto third = [&](int /*item*/) {
    ++written_count;
    return (kMostMessageBytes / 3) + 1;
  };
  EXPECT_EQ(WriteUntilFull(1000, third), 3);
  EXPECT_LE(written_count, 2 + ParallelThreadCount());
  EXPECT_EQ(WriteUntilFull(2, third), 2);
  EXPECT_EQ(WriteUntilFull(0, third), 0);
}

}  // namespace

}  // namespace fitmatrix
