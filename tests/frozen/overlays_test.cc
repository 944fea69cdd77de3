// Loads the overlays of every release.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/table.h"
#include "engine/engine.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "fitmatrix/v1/launch.pb.h"
#include "google/protobuf/util/message_differencer.h"
#include "tests/catalog/built_in.h"
#include "tests/frozen/frozen_files.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::Message;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Whether `loaded` has every field that `written` sets, with the same value.
bool Holds(const Message& loaded, const Message& written) {
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_scope(google::protobuf::util::MessageDifferencer::PARTIAL);
  return differencer.Compare(written, loaded);
}

// The entries of a list, or else the one message.
std::vector<const Message*> EntriesIn(
    const v1::CatalogFile& file,
    const google::protobuf::FieldDescriptor* section) {
  const google::protobuf::Reflection& read = *v1::CatalogFile::GetReflection();
  if (!section->is_repeated()) return {&read.GetMessage(file, section)};
  std::vector<const Message*> entries;
  entries.reserve(read.FieldSize(file, section));
  for (int i = 0; i < read.FieldSize(file, section); ++i)
    entries.push_back(&read.GetRepeatedMessage(file, section, i));
  return entries;
}

TEST(FrozenOverlayTest, Release1Loads) {
  const auto catalog = Unwrap(LoadCatalog({FrozenPath("release_1")}));
  EXPECT_EQ(ModelNamed(*catalog, "frozen:moe").layout().attention_size(), 5);
  EXPECT_EQ(ModelNamed(*catalog, "frozen-dense").parameter_count(),
            7'000'000'000);
  EXPECT_EQ(DeviceNamed(*catalog, "Frozen Box").memory_gib(), 64);
  EXPECT_EQ(DeviceNamed(*catalog, "frozen-card-40gb").price_usd(), 2500);
  EXPECT_EQ(DeviceNamed(*catalog, "3090").price_usd(), 700);
  EXPECT_TRUE(catalog->Find(EntryKind::kWorkload, "digest").ok());
  EXPECT_THAT(ModelNamed(*catalog, "frozen:moe").quality(),
              EqualsProto(ParseText<v1::Quality>(
                  "index: 40 coding_index: 45 sources: 'our own tests'")));

  const v1::CatalogFile& after = catalog->contents();
  const v1::CatalogFile& before = BuiltIn().contents();
  EXPECT_EQ(after.scoring().tight_fit(), 0.7);
  EXPECT_EQ(after.scoring().offload_fit(), before.scoring().offload_fit());
  EXPECT_EQ(after.memory_rules(0).reserve_gib(), 8);
  EXPECT_EQ(after.memory_rules_size(), before.memory_rules_size() + 1);
  EXPECT_EQ(after.calibration().profiles_size(), 1);
}

TEST(FrozenOverlayTest, Release2LoadsWholeFromTextprotoAndJson) {
  const auto written =
      ParseText<v1::CatalogFile>(FrozenText("release_2/overlay.textproto"));
  std::vector<const google::protobuf::FieldDescriptor*> sections;
  v1::CatalogFile::GetReflection()->ListFields(written, &sections);
  ASSERT_EQ(sections.size(), 18);
  for (const char* name :
       {"release_2/overlay.textproto", "release_2/overlay.json"}) {
    const auto catalog = Unwrap(LoadCatalog({FrozenPath(name)}));
    for (const auto* section : sections) {
      if (section->message_type() == nullptr) continue;
      for (const Message* entry : EntriesIn(written, section)) {
        EXPECT_TRUE(std::ranges::any_of(
            EntriesIn(catalog->contents(), section),
            [&](const Message* loaded) { return Holds(*loaded, *entry); }))
            << name << " lost some of " << entry->ShortDebugString();
      }
    }
  }
}

TEST(FrozenOverlayTest, Release2sCsvGivesTheDeviceThatItsTextprotoDoes) {
  const auto catalog =
      Unwrap(LoadCatalog({FrozenPath("release_2/overlay.textproto"),
                          FrozenPath("release_2/hardware.csv")}));
  v1::Hardware want = DeviceNamed(*catalog, "FM96");
  want.set_id("frost-sheet-96gb");
  want.set_name("Frost Sheet 96GB");
  want.set_aliases(0, "FS96");
  EXPECT_TRUE(Holds(DeviceNamed(*catalog, "FS96"), want))
      << DeviceNamed(*catalog, "FS96").DebugString();
}

TEST(FrozenOverlayTest, Release2sEntriesStillMeanWhatTheyMeant) {
  const auto engine = Engine::Create(
      Unwrap(LoadCatalog({FrozenPath("release_2/overlay.textproto")})));
  const v1::EvaluateResponse report =
      Unwrap(engine->Evaluate(ParseText<v1::EvaluateRequest>(R"pb(
        model: "frost:moe"
        hardware: "fr.4xlarge"
        quant: "FP8"
        options { runtime: "frostd" }
        sections: SECTION_COMMANDS
      )pb")));
  EXPECT_EQ(report.evaluation().workload(), "frost-summary");
  EXPECT_EQ(report.evaluation().cost().total(), 50000);
  EXPECT_EQ(report.evaluation().cost().per_hour(), 9.5);
  // The runtime's table, filled in from its rule for the model, the machine's 2
  // devices and the workload's context.
  ASSERT_THAT(report.commands(), ::testing::Not(IsEmpty()));
  EXPECT_THAT(report.commands(0).command(),
              HasSubstr("FROST_PORT=7000 frost serve --model example/Frost-MoE "
                        "--context 32768 --cache e4m3 --block 128 --tensor 2 "
                        "--layers all --trust --tools frost_tools "
                        "--reasoning frost_think"));
}

// The tests below fail for what is new, until the coming release's files use
// it.

TEST(FrozenOverlayTest, SomeReleaseUsesEveryField) {
  UnsetFields unset(*v1::CatalogFile::descriptor());
  for (const std::string& text : FrozenTextsOfAllReleases("overlay.textproto"))
    unset.Strike(ParseText<v1::CatalogFile>(text));
  EXPECT_THAT(unset.names(), IsEmpty());
}

TEST(FrozenOverlayTest, SomeReleaseUsesEveryLaunchValueAndSpeedConstant) {
  const std::string all =
      absl::StrJoin(FrozenTextsOfAllReleases("overlay.textproto"), "");
  const google::protobuf::Descriptor& values = *v1::LaunchValues::descriptor();
  std::vector<std::string> unused;
  unused.reserve(values.field_count());
  for (int i = 0; i < values.field_count(); ++i)
    unused.push_back(absl::StrCat("{", values.field(i)->name(), "}"));
  for (const auto& constant : BuiltIn().contents().speed_constants())
    unused.push_back(absl::StrCat("key: \"", constant.name(), "\""));
  std::erase_if(unused, [&](const std::string& text) {
    return absl::StrContains(all, text);
  });
  EXPECT_THAT(unused, IsEmpty());
}

TEST(FrozenOverlayTest, SomeReleaseUsesEveryColumnOfADevice) {
  const std::vector<std::string> sheets =
      FrozenTextsOfAllReleases("hardware.csv");
  for (int i = 0; i < v1::Hardware::descriptor()->field_count(); ++i) {
    const Column column = {
        .names = {v1::Hardware::descriptor()->field(i)->name()}};
    EXPECT_TRUE(std::ranges::any_of(sheets, [&](const std::string& sheet) {
      return Table::Parse(sheet, {column}).ok();
    })) << column.names[0];
  }
}

}  // namespace
}  // namespace fitmatrix
