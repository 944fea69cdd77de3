// Columns against the rows that they stand for.

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/sweep/columns/column_dictionary.h"
#include "engine/sweep/columns/column_joiner.h"
#include "engine/sweep/columns/column_path.h"
#include "engine/sweep/columns/quick_columns.h"
#include "tests/engine/asking.h"
#include "tests/engine/random_requests.h"
#include "tests/support/unpacked_columns.h"

namespace fitmatrix {
namespace {

UnpackedColumns ColumnsOf(const v1::EvaluateMatrixRequest& request) {
  UnpackedColumns columns;
  for (const v1::EvaluateMatrixResponse& message : Drain(request)) {
    EXPECT_EQ(message.rows_size(), 0);
    columns.Add(message);
  }
  return columns;
}

// With every path there is, or only those that need no whole evaluation.
void ExpectColumnsMatchRows(v1::EvaluateMatrixRequest request,
                            bool only_quick) {
  SCOPED_TRACE(request.ShortDebugString());
  const std::vector<v1::Row> rows = RowsOf(request);
  for (const ColumnPath& path : AllColumnPaths()) {
    if (!only_quick || FindQuickColumn(path.name, request.options()) != nullptr)
      request.add_columns(path.name);
  }
  const UnpackedColumns columns = ColumnsOf(request);
  for (const std::string& name : request.columns()) {
    const std::vector<std::string>& values = columns.values.at(name);
    ASSERT_EQ(values.size(), rows.size()) << name;
    for (size_t i = 0; i < rows.size(); ++i) {
      ASSERT_EQ(values[i], ValueAsText(rows[i].evaluation(), name))
          << name << " of row " << i;
    }
    const std::vector<std::string>& words = columns.dictionaries.at(name);
    EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size())
        << name;
  }
}

TEST(ColumnsTest, EveryPathHasAType) {
  for (const ColumnPath& path : AllColumnPaths())
    EXPECT_NE(path.type(), v1::COLUMN_TYPE_UNSPECIFIED) << path.name;
}

TEST(ColumnsTest, HoldWhatRowsHoldForRandomRequests) {
  const v1::CatalogFile& all = SharedCatalog()->contents();
  Dice dice(16);
  for (int round = 0; round < 30; ++round) {
    v1::EvaluateMatrixRequest request;
    request.add_models(dice.EntryOf(all.models()).id());
    request.add_models(dice.OneOf({kLlama8b, kCoder30b}));
    request.add_quants(dice.EntryOf(all.quants()).id());
    request.add_quants(dice.OneOf({"Q4_K_M", "BF16"}));
    request.add_workloads(dice.EntryOf(all.workloads()).id());
    for (int i = dice.OneOf({1, 9}); i > 0; --i)
      request.add_hardware(dice.EntryOf(all.hardware()).id());
    if (dice.OneIn(3)) {
      request.add_device_counts(1);
      request.add_device_counts(2);
    } else {
      *request.add_machines() = dice.AnyMachine();
    }
    *request.mutable_options() = dice.AnyOptions();
    *request.mutable_buyer() = dice.AnyBuyer();
    request.set_rank_by(
        static_cast<v1::RankBy>(dice.Below(v1::RankBy_ARRAYSIZE)));
    if (!SharedEngine().OpenMatrix(request).ok()) continue;
    ExpectColumnsMatchRows(request, /*only_quick=*/round % 6 != 0);
  }
}

TEST(ColumnsTest, HoldWhatRowsHoldOnEveryDevice) {
  for (const char* rest :
       {"rank_by: RANK_BY_NONE options { concurrency: 8 }",
        "shard_count: 2 shard_index: 1 offset: 3 limit: 90"}) {
    ExpectColumnsMatchRows(
        ParseText<v1::EvaluateMatrixRequest>(absl::StrCat(
            "models: 'qwen3-32b' quants: ['FP8'] workloads: 'chat' ", rest)),
        /*only_quick=*/true);
  }
}

TEST(ColumnsTest, AResumedStreamHasADictionaryOfItsOwn) {
  // More rows than the first page has.
  auto request = ParseText<v1::EvaluateMatrixRequest>(
      "columns: ['quant', 'model_id'] workloads: 'chat' rank_by: RANK_BY_NONE "
      "models: ['qwen3-8b', 'qwen3-14b', 'qwen3-32b'] limit: 17000");
  const std::vector<v1::EvaluateMatrixResponse> whole = Drain(request);
  ASSERT_EQ(whole.size(), 2);
  UnpackedColumns expected;
  for (const auto& message : whole) expected.Add(message);
  EXPECT_EQ(expected.values["quant"].size(), 17000);

  request.set_resume_token(whole[0].resume_token());
  v1::EvaluateMatrixResponse first = whole[0];
  v1::EvaluateMatrixResponse rest = Drain(request).at(0);
  EXPECT_EQ(whole[1].columns(0).dictionary_size(), 0);
  EXPECT_GT(rest.columns(0).dictionary_size(), 0);
  ColumnJoiner joiner;
  UnpackedColumns joined;
  for (v1::EvaluateMatrixResponse* message : {&first, &rest}) {
    joiner.StartPart();
    joiner.Renumber(message);
    joined.Add(*message);
  }
  EXPECT_TRUE(joined.values == expected.values);
}

TEST(ColumnsTest, ADictionaryForgetsRatherThanGrow) {
  ColumnDictionary dictionary;
  v1::Column column;
  for (size_t i = 0; i < ColumnDictionary::kMostRemembered; ++i)
    dictionary.IndexOf(absl::StrCat(i), &column);
  EXPECT_EQ(dictionary.IndexOf("7", &column), 7);
  dictionary.IndexOf("one more", &column);
  const uint32_t again = dictionary.IndexOf("7", &column);
  EXPECT_EQ(again, ColumnDictionary::kMostRemembered + 1);
  EXPECT_EQ(column.dictionary(static_cast<int>(again)), "7");
}

TEST(ColumnsTest, ABadPathIsRefusedWithTheRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"columns: 'required_gib'", "memory.required_gib"},
      {"columns: 'speed.ttft'", "the nearest are speed.ttft_ms"},
      {"columns: 'modl_id'", "the nearest are model_id"},
      {"columns: 'speed'", "speed."},
      {"columns: ''", "columns: "},
      {"columns: 'devices.hardware_id'", "ask for rows"},
      {"columns: ['fit', 'fit']", "twice"},
      {"columns: 'fit' include_display: true", "include_display"},
      {"columns: 'fit' include_recommendations: true", "include_recommend"}};
  for (const auto& [text, remedy] : cases) {
    EXPECT_THAT(
        SharedEngine().OpenMatrix(ParseText<v1::EvaluateMatrixRequest>(text)),
        FailsWith(absl::StatusCode::kInvalidArgument, remedy));
  }
}

}  // namespace

}  // namespace fitmatrix
