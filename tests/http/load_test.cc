// The JSON routes when the server is busy, or a client clumsy.

#include <list>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/http/http_client.h"
#include "tests/support/busy_sweeps.h"
#include "tests/support/process.h"

namespace fitmatrix {
namespace {

struct LongRoute {
  const char* path;
  const char* method;
  const char* body;

  std::string bytes() const { return PostBytes(path, body); }
};

// Each is a small sweep.
constexpr LongRoute kLongRoutes[] = {
    {"/v1/matrix", "EvaluateMatrix",
     R"({"models": ["qwen3-8b"], "hardware": ["t4-16gb"], "limit": 1})"},
    {"/v1/batch", "EvaluateBatch",
     R"({"requests": [{"model": "qwen3-8b", "hardware": "t4-16gb"}]})"},
    {"/v1/plan", "PlanServing",
     R"({"model": "qwen3-8b", "hardware": ["h200-141gb"],
         "options": {"traffic": {"requestsPerSecond": 1}}})"}};

bool AwaitMetric(const TestSite& site, const std::string& line) {
  return Eventually([&] {
    return absl::StrContains(site.Get("/metrics").body,
                             absl::StrCat("\nfitmatrix_", line, "\n"));
  });
}

bool AwaitQueuedSweep(const TestSite& site) {
  return AwaitMetric(site, R"(queued_sweeps{size="small"} 1)");
}

TEST(HttpLoadTest, AFullServerAnswers429AndStillServesPagesAndProbes) {
  Limits limits;
  limits.max_open_streams = 1;
  const TestSite site("", limits);
  BusySweeps busy(*site.service);
  TestConnection first(site.http->port());
  first.Send(kLongRoutes[0].bytes());
  ASSERT_TRUE(AwaitQueuedSweep(site));
  for (const LongRoute& route : kLongRoutes) {
    const Reply reply = site.Post(route.path, route.body);
    EXPECT_THAT(reply, Answers(429, R"("status":"RESOURCE_EXHAUSTED")"));
    EXPECT_THAT(reply, Answers(429, "max_open_streams"));
  }
  for (const char* path :
       {"/healthz", "/", "/v1/evaluate?model=qwen3-8b&hardware=t4-16gb"}) {
    EXPECT_EQ(site.Get(path).status, 200) << path;
  }
  busy.Release();
  EXPECT_THAT(first.Receive(), Answers(200, "qwen3-8b"));
}

TEST(HttpLoadTest, ACallPastItsTimeAnswers504) {
  Limits limits;
  limits.max_http_seconds = 1;
  const TestSite site("", limits);
  BusySweeps busy(*site.service);
  std::list<TestConnection> clients;
  for (const LongRoute& route : kLongRoutes)
    clients.emplace_back(site.http->port()).Send(route.bytes());
  // The routes' clocks have all started by the time that this is answered.
  EXPECT_EQ(site.Get("/").status, 200);
  absl::SleepFor(absl::Milliseconds(1100));
  busy.Release();
  for (TestConnection& client : clients) {
    EXPECT_THAT(client.Receive(),
                Answers(504, R"("status":"DEADLINE_EXCEEDED")"));
  }
}

TEST(HttpLoadTest, ClosingTheConnectionCancelsTheCall) {
  const TestSite site;
  for (const LongRoute& route : kLongRoutes) {
    BusySweeps busy(*site.service);
    {
      const TestConnection leaving(site.http->port());
      leaving.Send(route.bytes());
      ASSERT_TRUE(AwaitQueuedSweep(site)) << route.path;
    }
    // The listener learns of it in two turns, and each of these takes more.
    for (int i = 0; i < 3; ++i) EXPECT_EQ(site.Get("/healthz").status, 200);
    busy.Release();
    EXPECT_TRUE(AwaitMetric(
        site, absl::StrCat(R"(calls_total{code="CANCELLED",method=")",
                           route.method, R"(",transport="http"} 1)")))
        << route.path;
  }
  EXPECT_TRUE(AwaitMetric(site, "cells_total 0"));
  EXPECT_TRUE(AwaitMetric(site, "memory_held_bytes 0"));
}

TEST(HttpLoadTest, AClientThatHasOnlyFinishedSendingGetsItsAnswer) {
  const TestSite site;
  BusySweeps busy(*site.service);
  TestConnection netcat(site.http->port());
  netcat.Send(kLongRoutes[0].bytes());
  netcat.FinishSending();
  ASSERT_TRUE(AwaitQueuedSweep(site));
  busy.Release();
  EXPECT_THAT(netcat.Receive(), Answers(200, "qwen3-8b"));
}

TEST(HttpLoadTest, ABodyOfEmptyEntriesIsRefusedUnparsed) {
  const TestSite site;
  std::string entries = "{}";
  for (int i = 0; i < 400'000; ++i) entries += ",{}";
  EXPECT_THAT(site.Post("/v1/matrix", R"({"customModels":[)" + entries + "]}"),
              Answers(400, "custom_models: there are so many entries"));
}

TEST(HttpLoadTest, DeeplyNestedListsAreRefusedButNotBracketsInText) {
  const TestSite site;
  const std::string brackets(1000, '[');
  EXPECT_THAT(site.Post("/v1/matrix", R"({"models":)" + brackets),
              Answers(400, "nested more than 100 deep"));
  EXPECT_EQ(
      site.Post("/v1/evaluate",
                R"({"hardware": "t4-16gb", "model": "\")" + brackets + "\"}")
          .status,
      404);
}

TEST(HttpLoadTest, AProbeInPiecesGetsThroughAFullBudget) {
  const TestSite site;
  MemoryLease everything(&site.service->memory(), Caller().account);
  everything.Settle(site.service->memory().total_bytes());
  TestConnection probe(site.http->port());
  probe.Send("GET /healthz HTTP/1.1\r\n");
  EXPECT_THAT(site.Get("/v1/quants"), Answers(429, "max_memory_mib"));
  probe.Send("\r\n");
  EXPECT_THAT(probe.Receive(), Answers(200, "SERVING"));
}

TEST(HttpLoadTest, AnAnswerPastTheMemoryBudgetIs429) {
  Limits limits;
  limits.max_memory_mib = 8;
  const TestSite site("", limits);
  EXPECT_THAT(site.Get("/v1/matrix?hardware=t4-16gb&limit=6000"),
              Answers(429, "max_memory_mib"));
  EXPECT_EQ(site.Get("/v1/matrix?hardware=t4-16gb&limit=60").status, 200);
}

}  // namespace
}  // namespace fitmatrix
