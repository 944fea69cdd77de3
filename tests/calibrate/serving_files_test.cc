// A user's own runs under traffic, as a CSV or as vLLM's benchmark saves them.

#include <string>
#include <vector>

#include "catalog/base/text_file.h"
#include "engine/calibrate/measurements.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

constexpr absl::StatusCode kBadFile = absl::StatusCode::kInvalidArgument;

constexpr char kBenchResult[] =
    R"({"model_id": "Qwen/Qwen3-32B", "num_prompts": 320, "request_rate": "inf", "max_concurrency": 32, "completed": 320, "total_input_tokens": 327000, "total_output_tokens": 40960, "request_throughput": 9.1, "mean_ttft_ms": 250.5, "mean_tpot_ms": 29.4, "quant": "FP8"})";

TEST(ServingFilesTest, ARowOfSeveralReplicasIsOneWithItsShare) {
  const std::vector<Measurement> rows = Unwrap(
      ParseMeasurements("\xEF\xBB\xBFLoad test\r\nModel;GPU;Quant;Device "
                        "count;Tensor parallel;Concurrency;Prompt "
                        "tokens;Output tokens;TPOT (ms);TTFT (ms)\r\n\r\n"
                        "qwen3-32b;H200;fp8;8;2;64;921,6;128;29,4;250,5\r\n",
                        "mine.csv"));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].origin, "mine.csv: line 4");
  EXPECT_EQ(rows[0].value, 29.4);
  EXPECT_EQ(rows[1].metric, Metric::kTtft);
  EXPECT_THAT(rows[0].request.options(),
              EqualsProto(ParseText<v1::Options>(
                  "context_tokens: 1050 cached_tokens: 0 prompt_tokens: 922 "
                  "output_tokens: 128 concurrency: 16 device_count: 2 parallel "
                  "{ tensor: 2 } traffic {}")));
}

TEST(ServingFilesTest, ABadRowNamesItsLineAndColumn) {
  const auto parse = [](const std::string& row) {
    return ParseMeasurements(
        "model,hardware,quant,device_count,tensor_parallel,concurrency,prompt_"
        "tokens,output_tokens,tpot_ms\n" +
            row,
        "mine.csv");
  };
  EXPECT_THAT(parse("a,b,c,6,4,1,1,1,1"),
              FailsWith(kBadFile, "mine.csv: line 2: device_count"));
  EXPECT_THAT(parse("a,b,c,1,1,,1,1,1"),
              FailsWith(kBadFile, "line 2: concurrency"));
  EXPECT_THAT(parse("a,b,c,1,1,1.5,1,1,1"),
              FailsWith(kBadFile, "line 2: concurrency"));
  EXPECT_THAT(parse("a,b,c,1,1,1,1,,1"),
              FailsWith(kBadFile, "line 2: output_tokens"));
  EXPECT_THAT(parse("a,b,c,1,1,1,1,1,-3"),
              FailsWith(kBadFile, "line 2: tpot_ms"));
  EXPECT_THAT(parse("a,b,c,1,1,1,2000000000,2000000000,3"),
              FailsWith(kBadFile, "line 2: prompt_tokens"));
}

TEST(ServingFilesTest, ABenchmarkResultIsAClosedLoopOrARate) {
  std::string paced = kBenchResult;
  paced.replace(paced.find("\"inf\""), 5, "10");
  const std::vector<Measurement> rows =
      Unwrap(ParseMeasurements(kBenchResult + ("\r\n" + paced), "bench.json",
                               nullptr, {{"hardware", "H200"}}));
  ASSERT_EQ(rows.size(), 4);
  EXPECT_THAT(rows[0].request, EqualsProto(ParseText<v1::EvaluateRequest>(
                                   R"pb(model: "Qwen/Qwen3-32B"
                                        hardware: "H200"
                                        quant: "FP8"
                                        options {
                                          context_tokens: 1150
                                          cached_tokens: 0
                                          prompt_tokens: 1022
                                          output_tokens: 128
                                          concurrency: 32
                                          parallel {}
                                          traffic { requests_per_user: 10 }
                                        })pb")));
  EXPECT_EQ(rows[2].origin, "bench.json: result 2");
  EXPECT_EQ(rows[2].request.options().traffic().requests_per_second(), 10);
}

TEST(ServingFilesTest, AnAssumedRuntimeIsNotedOnceWhateverElseIs) {
  std::string failed = kBenchResult;
  failed.insert(1, "\"failed\": 3, ");
  std::vector<std::string> notes;
  Unwrap(ParseMeasurements(failed + kBenchResult + kBenchResult, "bench.json",
                           &notes, {{"hardware", "H200"}}));
  EXPECT_THAT(notes,
              testing::ElementsAre(testing::HasSubstr("result 1 is left out"),
                                   testing::HasSubstr("states no runtime")));
}

TEST(ServingFilesTest, ABenchmarkResultSaysWhatItLacks) {
  EXPECT_THAT(ParseMeasurements(kBenchResult, "bench.json"),
              FailsWith(kBadFile,
                        "result 1: hardware: the result does not say; add "
                        "--setup=hardware="));
  EXPECT_THAT(
      ParseMeasurements(kBenchResult, "bench.json", nullptr, {{"gpus", "2"}}),
      FailsWith(kBadFile, "--setup"));
  EXPECT_THAT(ParseMeasurements("{\"layers\": 3}", "config.json"),
              FailsWith(kBadFile, "vllm bench serve"));
  EXPECT_THAT(ParseMeasurements("{\"completed\": ", "cut.json"),
              FailsWith(kBadFile, "result 1 is not JSON"));
}

TEST(ServingFilesTest, AnErrorInJsonHoldsNoBrokenCharacter) {
  const absl::Status status =
      ParseMeasurements("{\"completed\": 2,\né}", "bad.json").status();
  EXPECT_THAT(status, FailsWith(kBadFile, "line 2"));
  EXPECT_TRUE(IsUtf8(status.message())) << status;
}

}  // namespace

}  // namespace fitmatrix
