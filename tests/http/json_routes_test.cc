#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "gmock/gmock.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"
#include "tests/http/http_client.h"
#include "tests/support/matchers.h"
#include "tests/support/unpacked_columns.h"

namespace fitmatrix {
namespace {

using ::testing::ContainsRegex;

template <typename Message>
Message JsonBody(const Reply& reply, int status = 200) {
  EXPECT_EQ(reply.status, status) << reply.body;
  EXPECT_EQ(reply.headers.at("Content-Type"), "application/json");
  Message message;
  EXPECT_TRUE(
      google::protobuf::util::JsonStringToMessage(reply.body, &message).ok())
      << reply.body;
  return message;
}

TEST(JsonRoutesTest, EvaluateGivesTheEnginesAnswerByGetAndPost) {
  const TestSite site;
  const v1::EvaluateResponse expected = Unwrap(
      site.service->engine()->Evaluate(ParseText<v1::EvaluateRequest>(R"pb(
        model: "qwen3-32b"
        hardware: "rtx-4090-24gb"
        options { context_tokens: 8192 mode: MODE_LIGHT_API }
      )pb")));
  const std::string json =
      R"({"model": "qwen3-32b", "hardware": "rtx-4090-24gb",
      "options": {"contextTokens": 8192, "mode": "MODE_LIGHT_API"}})";
  std::string utf16 = "\xff\xfe";
  for (const char c : json) utf16 += {c, '\0'};
  for (const Reply& reply :
       {site.Get("/v1/"
                 "evaluate?model=Qwen3+32B&hardware=rtx-4090-24gb&context_"
                 "tokens=8192&mode=light_api"),
        site.Post("/v1/evaluate", json),
        site.Post("/v1/evaluate", "\xef\xbb\xbf" + json),
        site.Post("/v1/evaluate", utf16)}) {
    EXPECT_THAT(JsonBody<v1::EvaluateResponse>(reply), EqualsProto(expected));
  }
}

TEST(JsonRoutesTest, MatrixIsOneMessageOfBoundedSize) {
  const TestSite site("", {.max_http_rows = 5});
  const std::string grid = "/v1/matrix?models=qwen3-32b&hardware=rtx-4090-24gb";
  const auto answer =
      JsonBody<v1::EvaluateMatrixResponse>(site.Get(grid + "&limit=5"));
  ASSERT_EQ(answer.rows_size(), 5);
  EXPECT_EQ(answer.rows(4).rank(), 5);
  EXPECT_EQ(answer.summary().row_count(), 5);
  EXPECT_THAT(
      JsonBody<v1::EvaluateMatrixResponse>(site.Post(
          "/v1/matrix",
          R"({"models": ["qwen3-32b"], "hardware": ["rtx-4090-24gb"], "limit": 5})")),
      EqualsProto(answer));
  EXPECT_THAT(site.Get(grid + "&limit=6"), Answers(400, "max_http_rows"));
  EXPECT_THAT(site.Get(grid), Answers(400, "max_http_rows"));
}

TEST(JsonRoutesTest, ColumnsOfManyMessagesComeAsOne) {
  const TestSite site;
  const std::string grid =
      "/v1/matrix?models=qwen3-32b&workloads=chat&columns=hardware_id,grade";
  const auto columns_of = [&](const std::string& page) {
    const auto answer =
        JsonBody<v1::EvaluateMatrixResponse>(site.Get(grid + page));
    EXPECT_EQ(answer.columns_size(), 2);
    UnpackedColumns columns;
    columns.Add(answer);
    return columns.values;
  };
  auto whole = columns_of("&limit=5000");
  auto last = columns_of("&offset=4999&limit=1");
  ASSERT_EQ(whole["hardware_id"].size(), 5000);
  EXPECT_EQ(whole["hardware_id"].back(), last["hardware_id"].at(0));
  EXPECT_EQ(whole["grade"].back(), last["grade"].at(0));
  EXPECT_THAT(site.Get(grid), Answers(400, "max_http_rows"));
}

TEST(JsonRoutesTest, AQueryAsksForABasketAndItsCounts) {
  const auto answer = JsonBody<v1::EvaluateMatrixResponse>(TestSite().Get(
      "/v1/matrix?models=qwen3-8b&models=qwen3-14b&hardware=4090&hardware=T4"
      "&quants=Q4_K_M&workloads=chat&basket=mean&exclude_hardware=T4&explain="
      "on"));
  ASSERT_EQ(answer.rows_size(), 1);
  EXPECT_EQ(answer.rows(0).members_size(), 2);
  EXPECT_EQ(answer.summary().dropped_counts().at("exclude_hardware"), 2);
}

TEST(JsonRoutesTest, ABatchIsPostedAndBounded) {
  const TestSite site("", {.max_http_rows = 50});
  const std::string good = R"({"model": "qwen3-8b", "hardware": "4090")";
  const auto answer = JsonBody<v1::EvaluateBatchResponse>(
      site.Post("/v1/batch", R"({"requests": [{"view": "VIEW_BASIC"}, )" +
                                 good + R"(, "view": "VIEW_BASIC"}]})"));
  ASSERT_EQ(answer.results_size(), 2);
  EXPECT_THAT(answer.results(0).error_message(), ContainsRegex("^model: "));
  EXPECT_EQ(answer.results(1).response().evaluation().model_id(), "qwen3-8b");
  EXPECT_THAT(site.Post("/v1/batch", R"({"requests": [{}, )" + good + "}]}"),
              Answers(400, "max_http_rows"));
  EXPECT_EQ(site.Get("/v1/batch").headers["Allow"], "POST");
}

TEST(JsonRoutesTest, AnAnswerIsGoodUntilTheCatalogChanges) {
  const TestSite site;
  const TestSite other("hardware { id: 'rtx-4090-24gb' price_usd: 1 }");
  std::string last_tag = "\"none\"";
  for (const char* target :
       {"/v1/evaluate?model=qwen3-8b&hardware=4090&view=basic",
        "/v1/matrix?models=qwen3-8b&hardware=4090&limit=1",
        "/v1/matrix?models=qwen3-8b&hardware=4090&limit=2", "/v1/quants"}) {
    Reply first = site.Get(target, "If-None-Match: " + last_tag + "\r\n");
    EXPECT_EQ(first.status, 200);
    EXPECT_EQ(first.headers["Cache-Control"], "no-cache");
    EXPECT_EQ(first.headers["fitmatrix-catalog-version"],
              site.service->engine()->catalog().version());
    EXPECT_NE(first.headers["fitmatrix-engine-version"], "");
    last_tag = first.headers["ETag"];
    const std::string condition =
        "If-None-Match: \"old\", " + last_tag + "\r\n";
    Reply again = site.Get(target, condition);
    EXPECT_EQ(again.status, 304);
    EXPECT_EQ(again.body, "");
    EXPECT_EQ(again.headers["ETag"], last_tag);
    EXPECT_EQ(other.Get(target, condition).status, 200);
  }
  EXPECT_FALSE(site.Get("/v1/evaluate?model=nobody").headers.contains("ETag"));
  EXPECT_FALSE(
      site.Post("/v1/matrix", R"({"limit": 1})").headers.contains("ETag"));
}

TEST(JsonRoutesTest, ListsArePagedSearchedAndTrimmed) {
  const TestSite site;
  const std::string search =
      "/v1/hardware?query=4060+ti&page_size=1&fields=id,memory_gib";
  const auto first = JsonBody<v1::ListHardwareResponse>(site.Get(search));
  ASSERT_EQ(first.hardware_size(), 1);
  EXPECT_THAT(first.hardware(0), EqualsProto(ParseText<v1::Hardware>(
                                     "id: 'rtx-4060-ti-8gb' memory_gib: 8")));
  EXPECT_THAT(site.Get(search + "&page_token=" + first.next_page_token()),
              Answers(200, "rtx-4060-ti-16gb"));
  for (const char* list :
       {"models", "hardware", "quants", "workloads", "runtimes"}) {
    EXPECT_THAT(site.Get(absl::StrCat("/v1/", list, "?page_size=1")),
                Answers(200, absl::StrCat("{\"", list, "\":[{\"id\":")));
  }
  EXPECT_THAT(site.Get("/v1/models?fields=id,colour"), Answers(400, "colour"));
}

TEST(JsonRoutesTest, ErrorsAreJsonWithTheRightStatus) {
  const TestSite site("", {.max_request_bytes = 100'000});
  const auto unknown = JsonBody<google::protobuf::Struct>(
      site.Get("/v1/evaluate?model=qwen3-32c&hardware=rtx-4090-24gb"), 404);
  const auto& error = unknown.fields().at("error").struct_value().fields();
  EXPECT_EQ(error.at("code").number_value(), 404);
  EXPECT_EQ(error.at("status").string_value(), "NOT_FOUND");
  EXPECT_THAT(error.at("message").string_value(), ContainsRegex("qwen3-32b"));

  const std::string model = "/v1/evaluate?model=qwen3-32b";
  EXPECT_THAT(site.Get(model + "&hardware=RTX+4060+Ti"),
              Answers(400, "rtx-4060-ti-16gb"));
  EXPECT_THAT(site.Get(model + "&hardware=rtx-4090-24gb&host_memory_gib=nan"),
              Answers(400, "host_memory_gib"));
  EXPECT_THAT(site.Post(model, "{}"), Answers(400, "takes no query"));
  EXPECT_THAT(site.Post("/v1/evaluate", R"({"modle": "a"})"),
              Answers(400, "modle"));
  EXPECT_THAT(site.Post("/v1/evaluate", R"({"view": "VIEW_ALL"})"),
              Answers(400, "VIEW_ALL"));
  EXPECT_THAT(site.Post("/v1/evaluate", std::string(100'001, ' ')),
              Answers(413, "max_request_bytes"));
  EXPECT_THAT(site.Get("/v1/nothing"), Answers(404, "NOT_FOUND"));
  EXPECT_EQ(site.Post("/v1/models", "{}").headers["Allow"], "GET, HEAD");
  EXPECT_THAT(Exchange(site.http->port(), "DELETE /v1/matrix HTTP/1.1\r\n\r\n"),
              Answers(405, "GET, HEAD, POST"));

  for (const std::string& body :
       {std::string(), std::string("{\"model\": \xff"),
        std::string("\0\1\2", 3), std::string(90'000, '['),
        absl::StrCat("{\"", std::string(90'000, 'x'), "\": 1}")}) {
    const Reply reply = site.Post("/v1/evaluate", body);
    EXPECT_TRUE(JsonBody<google::protobuf::Struct>(reply, 400)
                    .fields()
                    .contains("error"));
    EXPECT_LT(reply.body.size(), 4000);
  }
}

TEST(JsonRoutesTest, CallsAreCountedInTheMetrics) {
  const TestSite site;
  site.Get("/v1/quants");
  site.Post("/v1/evaluate", "not JSON");
  Reply metrics = site.Get("/metrics");
  EXPECT_EQ(metrics.headers["Content-Type"],
            "text/plain; version=0.0.4; charset=utf-8");
  EXPECT_THAT(
      metrics.body,
      ContainsRegex(R"(code="OK",method="ListQuants",transport="http"\} 1)"));
  EXPECT_THAT(
      metrics.body,
      ContainsRegex(
          R"(code="INVALID_ARGUMENT",method="Evaluate",transport="http"\} 1)"));
}

TEST(JsonRoutesTest, HealthAndMatricesFollowTheDrain) {
  const TestSite site;
  EXPECT_THAT(site.Get("/healthz"), Answers(200, "SERVING"));
  site.service->Drain(absl::ZeroDuration());
  EXPECT_THAT(site.Get("/healthz"), Answers(503, "NOT_SERVING"));
  EXPECT_THAT(site.Get("/v1/matrix?limit=1"), Answers(503, "UNAVAILABLE"));
}

}  // namespace
}  // namespace fitmatrix
