#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/http/http_client.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

auto ShowsPair(const std::string& model, const std::string& hardware) {
  return Answers(200, absl::StrCat("data-model=\"", model,
                                   "\" data-hardware=\"", hardware, "\""));
}

TEST(PagesTest, NamesResolveAsPeopleTypeThem) {
  const TestSite site;
  for (const char* pair :
       {"qwen3-32b-on-rtx-4090-24gb", "qwen3-32b-on-rtx-4090-24gb/",
        "Qwen/Qwen3-32B-on-NVIDIA%20GeForce%20RTX%204090"}) {
    for (const char* page : {"/can-run/", "/embed/"}) {
      EXPECT_THAT(site.Get(absl::StrCat(page, pair)),
                  ShowsPair("qwen3-32b", "rtx-4090-24gb"));
    }
  }
  EXPECT_THAT(site.Get("/"), ShowsPair("", ""));
  EXPECT_THAT(site.Get("/?model=Qwen3+32B&hardware="),
              ShowsPair("qwen3-32b", ""));
  EXPECT_THAT(site.Get("/?hardware=RTX+4090+24GB"),
              ShowsPair("", "rtx-4090-24gb"));
  EXPECT_EQ(
      site.Get("/?model=a/b&hardware=c%0D%0Ad&quant=F16").headers["Location"],
      "/can-run/a%2fb-on-c%0d%0ad?quant=F16");
}

TEST(PagesTest, AReportAsksByANameThatGivesAQuant) {
  EXPECT_THAT(TestSite().Get("/can-run/Qwen3-32B-AWQ-on-4090"),
              ShowsPair("Qwen3-32B-AWQ", "rtx-4090-24gb"));
}

TEST(PagesTest, AListTakesTheQuantInANameAsItsSetting) {
  EXPECT_EQ(TestSite().Get("/?model=qwen3:32b-q8_0").headers["Location"],
            "/?model=qwen3-32b&quant=Q8_0");
}

TEST(PagesTest, AnIdMayHoldTheSeparator) {
  const TestSite site(R"pb(
    models { id: "wax" parameter_count: 1000000000 }
    models { id: "wax-on-wax" parameter_count: 2000000000 }
    hardware { id: "off" memory_gib: 8 bandwidth_gb_per_second: 100 }
    hardware { id: "wax-on-off" memory_gib: 8 bandwidth_gb_per_second: 100 }
  )pb");
  EXPECT_THAT(site.Get("/can-run/wax-on-wax-on-rtx-4090-24gb"),
              ShowsPair("wax-on-wax", "rtx-4090-24gb"));
  EXPECT_THAT(site.Get("/can-run/qwen3-32b-on-wax-on-off"),
              ShowsPair("qwen3-32b", "wax-on-off"));

  const std::string long_model = "/can-run/wax-ON-wax-on-off";
  const std::string long_device = "/can-run/wax-on-wax-ON-off";
  EXPECT_THAT(site.Get("/can-run/wax-on-wax-on-off"),
              AllOf(Answers(300, long_model), Answers(300, long_device)));
  EXPECT_THAT(site.Get(long_model), ShowsPair("wax-on-wax", "off"));
  EXPECT_THAT(site.Get(long_device), ShowsPair("wax", "wax-on-off"));
}

TEST(PagesTest, AWrongNameGetsLinksThatKeepTheSettings) {
  const TestSite site;
  EXPECT_THAT(
      site.Get("/can-run/qwen3-32c-on-rtx-4090-24gb?quant=F16&workload=rag"),
      Answers(404,
              "\"/can-run/"
              "qwen3-32b-on-rtx-4090-24gb?quant=F16&amp;workload=rag\""));
  EXPECT_THAT(site.Get("/embed/qwen3-32b-on-rtx-4090-25gb"),
              Answers(404, "\"/embed/qwen3-32b-on-rtx-4090-24gb\""));
  EXPECT_THAT(site.Get("/can-run/qwen3-32b-on-rtx-4060-ti"),
              AllOf(Answers(300, "qwen3-32b-on-rtx-4060-ti-8gb"),
                    Answers(300, "qwen3-32b-on-rtx-4060-ti-16gb")));
  EXPECT_EQ(site.Get("/can-run/qwen3-32c-on-rtx-4060-ti").status, 404);
  EXPECT_THAT(site.Get("/?model=qwen3-32c"),
              Answers(404, "\"/?model=qwen3-32b\""));
  EXPECT_THAT(site.Get("/?hardware=rtx+4060+ti"),
              Answers(300, "\"/?hardware=rtx-4060-ti-8gb\""));
  EXPECT_THAT(site.Get("/can-run/qwen3-32b"),
              Answers(404, "\"/?model=qwen3-32b\""));

  std::string separators = "/can-run/";
  while (separators.size() < 8000) separators += "a-on-";
  for (const std::string& target :
       {separators, std::string("/can-run/"), std::string("/can-run/-on-"),
        std::string("/embed/%ff%00-on-.."), std::string("/nothing")}) {
    EXPECT_THAT(site.Get(target), Answers(404, ">Not found</h1>")) << target;
  }
}

TEST(PagesTest, TheServingPageResolvesItsModel) {
  const TestSite site;
  EXPECT_THAT(site.Get("/serve"), Answers(200, "data-model=\"\""));
  EXPECT_THAT(site.Get("/serve?model=Qwen/Qwen3-32B"),
              Answers(200, "data-model=\"qwen3-32b\""));
  EXPECT_THAT(site.Get("/serve?model=qwen3-32c&to=rent"),
              Answers(404, "\"/serve?model=qwen3-32b&amp;to=rent\""));
  EXPECT_THAT(site.Get("/serve?model=%22%3E%3Cvoodoo%3E"),
              Answers(404, "value=\"&quot;&gt;&lt;voodoo&gt;\""));
}

TEST(PagesTest, NamesStayText) {
  const TestSite site(R"pb(
    models {
      id: "odd"
      name: "</title><script>alert('\"&')</script>{{hardware_name}}"
      parameter_count: 1000000000
    }
  )pb");
  const std::string escaped =
      "&lt;/title&gt;&lt;script&gt;alert(&#39;&quot;&amp;&#39;)&lt;/"
      "script&gt;{{hardware_name}}";
  for (const char* target :
       {"/can-run/odd-on-rtx-4090-24gb", "/embed/odd-on-rtx-4090-24gb",
        "/?model=odd", "/?model=odd+one"}) {
    EXPECT_THAT(site.Get(target).body,
                AllOf(HasSubstr(escaped), Not(HasSubstr("<script>"))))
        << target;
  }
  for (const char* target : {"/can-run/"
                             "%22%3E%3Cmarquee%3E-on-rtx-4060-ti?%22%3E%"
                             "3Cmarquee%3E=%22%3E%3Cmarquee%3E",
                             "/?hardware=%22%3E%3Cmarquee%3E", "/%3Cmarquee%3E",
                             "/embed/%3Cmarquee%3E-on-x"}) {
    EXPECT_THAT(site.Get(target), AllOf(Answers(404, "&lt;marquee&gt;"),
                                        Not(Answers(404, "<marquee"))))
        << target;
  }
}

TEST(PagesTest, ThePolicyIsStrictAndOnlyTheCardMayBeFramed) {
  const TestSite site;
  const auto policy = [&](const std::string& target) {
    return site.Get(target).headers["Content-Security-Policy"];
  };
  const auto strict = AllOf(HasSubstr("default-src 'none'"),
                            Not(HasSubstr("unsafe")), Not(HasSubstr("*")));
  for (const char* target :
       {"/", "/can-run/qwen3-32b-on-rtx-4090-24gb", "/can-run/x", "/nothing",
        "/v1/quants", "/metrics", "/assets/icon.svg"}) {
    EXPECT_THAT(policy(target),
                AllOf(strict, HasSubstr("frame-ancestors 'none'")))
        << target;
  }
  for (const char* target : {"/embed/qwen3-32b-on-rtx-4090-24gb", "/embed/x"}) {
    EXPECT_THAT(policy(target),
                AllOf(strict, Not(HasSubstr("frame-ancestors"))))
        << target;
  }
}

TEST(PagesTest, AssetsAreTypedAndRevalidated) {
  const TestSite site;
  Reply script = site.Get("/assets/scripts/dom.js");
  EXPECT_THAT(script, Answers(200, "export function"));
  EXPECT_EQ(script.headers["Content-Type"], "text/javascript; charset=utf-8");
  const std::string condition =
      absl::StrCat("If-None-Match: ", script.headers["ETag"], "\r\n");
  EXPECT_EQ(site.Get("/assets/scripts/dom.js", condition).status, 304);
  EXPECT_EQ(site.Get("/assets/scripts/api.js", condition).status, 200);
  for (const char* target : {"/assets/", "/assets/templates/report.html",
                             "/assets/../eslint.config.js"}) {
    EXPECT_EQ(site.Get(target).status, 404) << target;
  }
}

}  // namespace
}  // namespace fitmatrix
