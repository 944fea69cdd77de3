#include "server/http/name_matches.h"

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/http/http_client.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class NameMatchesTest : public ::testing::Test {
 protected:
  NameMatches Find(EntryKind kind, absl::string_view text) const {
    return FindNameMatches(site_.service->engine()->catalog(), kind, text);
  }
  std::vector<std::string> Ids(EntryKind kind, absl::string_view text,
                               NameMatch expected) const {
    const NameMatches found = Find(kind, text);
    EXPECT_EQ(found.match, expected) << text;
    std::vector<std::string> ids;
    ids.reserve(found.entries.size());
    for (const PageName& entry : found.entries) ids.push_back(entry.id);
    return ids;
  }
  std::vector<std::string> Models(absl::string_view text,
                                  NameMatch expected) const {
    return Ids(EntryKind::kModel, text, expected);
  }
  std::vector<std::string> Hardware(absl::string_view text,
                                    NameMatch expected) const {
    return Ids(EntryKind::kHardware, text, expected);
  }

  const TestSite site_{R"pb(
                         models {
                           id: "yak-1-9b"
                           parameter_count: 9000000000
                           release_date: "2024-05"
                         }
                         models {
                           id: "yak-3-9b"
                           parameter_count: 9000000000
                           release_date: "2026"
                         }
                         models {
                           id: "yak-2-9b"
                           parameter_count: 9000000000
                           release_date: "2025-02-03"
                         }
                       )pb"};
};

TEST_F(NameMatchesTest, WhatHoldsTheWordsComesNewestFirst) {
  for (const char* text : {"yak 9b", "9B Yak", "yak-9b", " yak:9b "}) {
    EXPECT_THAT(Models(text, NameMatch::kAmbiguous),
                ElementsAre("yak-3-9b", "yak-2-9b", "yak-1-9b"));
  }
}

TEST_F(NameMatchesTest, WhatIsNamedComesBeforeNewerMatches) {
  const std::vector<std::string> ids = Hardware("rtx 3090", NameMatch::kFound);
  EXPECT_THAT(ids, ElementsAre("rtx-3090-24gb", "rtx-3090-ti-24gb"));
}

TEST_F(NameMatchesTest, ALoosePartKeepsTheRestOfItsMachine) {
  EXPECT_THAT(Hardware("2x 4060 ti + 32GB RAM", NameMatch::kAmbiguous),
              ElementsAre("2x-rtx-4060-ti-16gb+32gb-ram",
                          "2x-rtx-4060-ti-8gb+32gb-ram"));
  // A Mac's RAM says which Mac it is.
  EXPECT_THAT(Hardware("macbook air 16GB RAM", NameMatch::kAmbiguous),
              AllOf(Contains("m1-8c-16gb"), Each(EndsWith("-16gb"))));
  EXPECT_THAT(Hardware("no GPU", NameMatch::kAmbiguous),
              AllOf(Contains("no-gpu+32gb-ram"), Each(HasSubstr("no-gpu"))));
}

TEST_F(NameMatchesTest, AnExtraWordOrASlipStillComesNear) {
  for (const char* text : {"yak 9b please", "the yak 9b", "my yak 9b model"}) {
    EXPECT_THAT(Models(text, NameMatch::kUnknown),
                ElementsAre("yak-3-9b", "yak-2-9b", "yak-1-9b"));
  }
  EXPECT_THAT(Hardware("rtx4091", NameMatch::kUnknown),
              Contains("rtx-4090-24gb"));
}

TEST_F(NameMatchesTest, TextLikeNoNameMatchesNothing) {
  for (const char* text :
       {"Voodoo 5", "Voodoo 16GB", "Matrox Parhelia 512", "toaster",
        "Intel Iris Xe", "google tpu v5", "Tenstorrent n300", ",,,"}) {
    EXPECT_THAT(Hardware(text, NameMatch::kUnknown), IsEmpty()) << text;
  }
  EXPECT_THAT(Models("zebra 70b", NameMatch::kUnknown), IsEmpty());
  EXPECT_THAT(Models("yak " + std::string(257, 'y'), NameMatch::kUnknown),
              IsEmpty());
}

TEST_F(NameMatchesTest, AMachineThatCannotBeSaysWhy) {
  EXPECT_THAT(Find(EntryKind::kHardware, "65x RTX 3090").problem,
              HasSubstr("from 1 to 64 devices"));
}

TEST_F(NameMatchesTest, TheRouteGivesAMachinesParts) {
  const Reply reply =
      site_.Get("/matches?hardware=dual+3090,+ryzen+5+5600x,+48GB+RAM");
  for (const char* part :
       {R"("exact":true)", R"("note":"48 GiB of GPU memory")",
        R"("id":"rtx-3090-24gb")", R"("count":2,"unified":false)",
        R"("ramGib":48)",
        "AMD Ryzen 5 5600X, 2-channel DDR4-3200 + 48GB RAM"}) {
    EXPECT_THAT(reply, Answers(200, part));
  }
  EXPECT_THAT(site_.Get("/matches?model=%22%ff%0a"),
              Answers(200, R"("matches":[])"));
  EXPECT_THAT(site_.Get("/matches"), Answers(400, "model or hardware"));
}

TEST_F(NameMatchesTest, APageOfChoicesHasThemAndTheSearchBoxes) {
  const Reply loose = site_.Get("/can-run/yak%209b-on-rtx-3090-24gb?quant=F16");
  EXPECT_THAT(
      loose,
      AllOf(Answers(300, "Which one"), Answers(300, R"(value="yak 9b")"),
            Answers(300, "/can-run/yak-3-9b-on-rtx-3090-24gb?quant=F16")));
  EXPECT_LT(loose.body.find("yak-3-9b"), loose.body.find("yak-1-9b"));
  EXPECT_THAT(site_.Get("/?hardware=Voodoo+5"),
              AllOf(Answers(404, R"(value="Voodoo 5")"),
                    Answers(404, "describe the machine"),
                    Not(Answers(404, "nearest"))));
  EXPECT_THAT(
      site_.Get("/embed/yak%209b-on-rtx-3090-24gb"),
      AllOf(Answers(300, "/embed/yak-3-9b-on-"), Not(Answers(300, "<input"))));
}

}  // namespace
}  // namespace fitmatrix
