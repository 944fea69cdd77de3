// Our JSON against that of protobuf's own printer.

#include "server/core/json_writer.h"

#include <bit>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "google/protobuf/util/json_util.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"

namespace fitmatrix {
namespace {

void ExpectSameJson(const google::protobuf::Message& message) {
  std::string expected;
  ASSERT_TRUE(
      google::protobuf::util::MessageToJsonString(message, &expected).ok());
  std::string json;
  AppendJson(message, json);
  EXPECT_EQ(json, expected);
}

TEST(JsonWriterTest, WritesRealAnswersAlike) {
  v1::EvaluateRequest request = OneCellRequest();
  request.set_view(v1::VIEW_FULL);
  v1::EvaluateResponse report = Unwrap(BuiltInEngine().Evaluate(request));
  // The order of a map's keys is the one difference.
  report.clear_model();
  ExpectSameJson(report);
}

TEST(JsonWriterTest, WritesEveryKindOfValueAlike) {
  ExpectSameJson(v1::Row());
  ExpectSameJson(ParseText<v1::Row>(R"pb(
    rank: -9007199254740993
    sort_key: "\xfb\xff\x00?"
    members {}
    evaluation {
      fit: 99
      caveats: [ CAVEAT_TOKENS_SHRUNK, 99 ]
      machine_labels { key: "a\"b" value: "" }
      options {
        cached_tokens: 0
        flash_attention: false
        traffic {}
      }
    }
  )pb"));
  v1::Row row;
  for (int c = 1; c < 128; ++c) {
    row.set_reason(std::string(1, static_cast<char>(c)));
    ExpectSameJson(row);
  }
  row.set_reason("2\u00d7 \u2028 \u00ad \U0001F600 </script>");
  ExpectSameJson(row);
}

TEST(JsonWriterTest, WritesNumbersAlike) {
  using Limits = std::numeric_limits<double>;
  v1::Speed speed;
  const auto check = [&](double value) {
    speed.set_ttft_ms(value);
    ExpectSameJson(speed);
  };
  for (const double value :
       {-0.0, 1.0, 0.1, 1e-4, 1e-5, 1e14, 1e15, 1e16, 123456789012345678.0,
        -2.5, Limits::max(), Limits::denorm_min(), Limits::infinity(),
        -Limits::infinity(), Limits::quiet_NaN()}) {
    check(value);
  }
  std::mt19937_64 random(16);
  for (int i = 0; i < 500; ++i) {
    check(std::bit_cast<double>(random()));
    check(static_cast<double>(random() % 10'000'000) / 1000);
    check(static_cast<float>(random() % 10'000'000) / 1000);
  }
}

TEST(JsonWriterTest, PutsAMapsKeysInOrder) {
  std::string json;
  AppendJson(ParseText<v1::MatrixSummary>(R"pb(
               dropped_counts { key: "b" value: 2 }
               dropped_counts { key: "a" value: 0 }
             )pb"),
             json);
  EXPECT_EQ(json, R"({"droppedCounts":{"a":"0","b":"2"}})");
}

}  // namespace

}  // namespace fitmatrix
