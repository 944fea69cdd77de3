#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "catalog/internal/overlays.h"
#include "google/protobuf/util/json_util.h"
#include "tests/catalog/built_in.h"
#include "tests/catalog/damage.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using CatalogOr = absl::StatusOr<std::shared_ptr<const Catalog>>;
using OverlayFaults = std::vector<std::pair<std::string, std::string>>;

// Lays one file, called "f", over the built-in rules and a few entries.
CatalogOr OverlaidWith(OverlayFormat format, const std::string& text) {
  static const v1::CatalogFile* const base = [] {
    auto* few = new v1::CatalogFile(BuiltIn().contents());
    few->clear_models();
    few->clear_hardware();
    few->clear_machines();
    *few->add_models() = ModelNamed(BuiltIn(), "llama3.2:3b");
    for (const char* name : {"4090", "3090", "3060 8GB", "3060 12GB"}) {
      *few->add_hardware() = DeviceNamed(BuiltIn(), name);
    }
    return few;
  }();
  v1::CatalogFile contents = *base;
  Overlays overlays(&contents);
  RETURN_IF_ERROR(overlays.Apply("f", format, text));
  CatalogOr catalog = Catalog::Create(std::move(contents));
  return catalog.ok() ? catalog : overlays.Locate(catalog.status());
}

CatalogOr WithTextproto(const std::string& text) {
  return OverlaidWith(OverlayFormat::kTextproto, "format_version: 1\n" + text);
}
CatalogOr WithJson(const std::string& text) {
  return OverlaidWith(OverlayFormat::kJson, text);
}
CatalogOr WithCsv(const std::string& text) {
  return OverlaidWith(OverlayFormat::kCsv, text);
}

TEST(OverlayTest, AllFormatsOverrideAlikeAndDropTheOldPricesDate) {
  v1::Hardware want = DeviceNamed(BuiltIn(), "4090");
  want.set_price_usd(2199.5);
  want.clear_price_basis();
  want.clear_price_date();
  want.clear_price_condition();
  want.clear_price_source();
  want.clear_new_price_usd();
  want.clear_new_price_date();

  want.clear_supports_fp8();
  want.clear_power_watts();
  want.clear_aliases();
  want.add_aliases("big \"one\"");
  for (const CatalogOr& catalog : {
           WithTextproto(R"(hardware { id: "rtx-4090-24gb" price_usd: 2199.5
               supports_fp8: false power_watts: 0 aliases: 'big "one"' })"),
           WithJson(
               R"({"hardware": [{"id": "rtx-4090-24gb", "priceUsd": "2199.5",
               "supports_fp8": false, "power_watts": 0, "notes": null,
               "aliases": ["big \"one\""]}], "format_version": 1})"),
           WithCsv("GPU;Price;Supports FP8;TDP;Aliases;Notes;Shop\n"
                   "RTX 4090;2.199,50 $;no;0 W;big \"one\";;x\n"),
       }) {
    EXPECT_THAT(DeviceNamed(*Unwrap(catalog), "rtx-4090-24gb"),
                EqualsProto(want));
  }
}

TEST(OverlayTest, NestedFieldsMergeAndListsAreReplaced) {
  const auto catalog = Unwrap(WithTextproto(R"(
      models { id: "llama-3.2-3b-instruct" artifacts: [] quality { index: 70 }
               layout { tied_embeddings: false } }
      hardware { id: "rtx-4090-24gb" memory_gib: 48 }
      workloads { id: "rag" standard: true })"));
  const v1::Model& model = catalog->contents().models(0);
  EXPECT_THAT(model.artifacts(), IsEmpty());
  EXPECT_FALSE(model.layout().tied_embeddings());
  EXPECT_EQ(model.layout().layer_count(), 28);
  EXPECT_THAT(
      model.quality(),
      EqualsProto(ParseText<v1::Quality>("index: 70 coding_index: 70")));
  EXPECT_EQ(catalog->contents().hardware(0).reported_memory_gib(), 0);
  for (const v1::Workload& workload : catalog->contents().workloads()) {
    EXPECT_EQ(workload.standard(), workload.id() == "rag");
  }
}

TEST(OverlayTest, TheWholeCatalogSurvivesJsonAndTextproto) {
  v1::CatalogFile file = BuiltIn().contents();
  file.clear_memory_rules();  // They would be added, not replaced.
  std::string json;
  ASSERT_TRUE(google::protobuf::util::MessageToJsonString(file, &json).ok());
  const ScratchDir dir;
  dir.Write("all.json", json);
  dir.Write("all.textproto", file.DebugString());
  for (const char* name : {"all.json", "all.textproto"}) {
    EXPECT_EQ(Unwrap(LoadCatalog({dir.PathOf(name)}))->version(),
              BuiltIn().version());
  }
}

TEST(OverlayTest, TextprotoFaultsNameTheLine) {
  EXPECT_THAT(OverlaidWith(OverlayFormat::kTextproto, "hardware {}"),
              IsRefused("f: line 1: format_version: is required"));
  EXPECT_THAT(
      OverlaidWith(OverlayFormat::kTextproto, "\nformat_version: 2 new {}"),
      IsRefused("f: line 2: format_version: this release reads"));
  for (const auto& [text, error] : OverlayFaults{
           {"hardware {\n prise: 1\n}", "line 3: Message type"},
           {"hardware { segment: BIG\n# note\n\n}",
            "line 2: Unknown enumeration"},
           {"hardware { id: 'rtx-4090-24gb'\n\n price_usd: -1 }",
            "line 4: hardware \"rtx-4090-24gb\": price_usd: must be"},
           {"\nhardware { id: 'rtx-4090' price_usd: 1 }",
            "line 3: hardware \"rtx-4090\": memory_gib: is required, and "
            "cannot "
            "be 0 or empty (the id is new"},
           {"hardware { price_usd: 1 }",
            "line 2: hardware: an entry needs an id"},
           {"hardware { id: 'a' }\nhardware { id: 'a' }",
            "is already on line 2"},
           {"models { id: 'llama-3.2-3b-instruct' layout {\n"
            "attention: [{ layer_count: 1 key_size: 1 },\n"
            "{ layer_count: 1\n key_size: -1 }] } }",
            "line 5: models \"llama-3.2-3b-instruct\": layout.attention[1]"},
           {"\nscoring { tight_fit: 7 }", "line 3: scoring: tight_fit"},
           {"\nmemory_rules { reported_share: 2 }", "line 3: reported_share"},
       }) {
    EXPECT_THAT(WithTextproto(text), AllOf(IsRefused("f: "), IsRefused(error)));
  }
}

TEST(OverlayTest, JsonFaultsNameTheLine) {
  for (const auto& [text, error] : OverlayFaults{
           {"{\"id\": \"a\",\n}", "line 3: not valid JSON"},
           {"{\n\"prise\": 1}",
            "line 3: Hardware has no field named \"prise\""},
           {"{\"id\": \"a\", \"id\": \"b\"}", "line 2: id: is given twice"},
           {"{\"segment\": \"BIG\"\n}", "line 2: Unknown enumeration"},
           {"{\"price_usd\": \"1 } x {\"}", "line 2: price_usd: cannot be"},
           {"{\"name\": 5}", "line 2: Expected string"},
           {"{\"id\": {}}", "line 2: id: cannot be an object"},
           {"[[[[", "line 2: hardware: cannot be a list"},
           {"{\"id\": \"rtx-4090-24gb\",\n\"memoryGib\": 1e9}",
            "line 3: hardware \"rtx-4090-24gb\": memory_gib"},
       }) {
    EXPECT_THAT(
        WithJson("{\"format_version\": 1, \"hardware\": [\n" + text + "]}"),
        IsRefused("f: " + error));
  }
  EXPECT_THAT(WithJson("[]"), IsRefused("one object"));
}

TEST(OverlayTest, CsvAddsDevicesAndPicksThemOutByMemory) {
  const auto catalog = Unwrap(
      WithCsv("name,memory,bandwidth,price,date,segment,compute capability\n"
              "RTX 3060,12288 MiB,,250,25/12/2026,,\n"
              "RTX 4090 48GB,48 GB,1.008 TB/s,,,mini pc,12\n"));
  const v1::Hardware& priced = DeviceNamed(*catalog, "rtx-3060-12gb");
  EXPECT_EQ(priced.price_usd(), 250);
  EXPECT_EQ(priced.price_date(), "2026-12-25");
  EXPECT_EQ(priced.name(), "NVIDIA GeForce RTX 3060 12GB");
  EXPECT_EQ(priced.reported_memory_gib(), 12);
  EXPECT_THAT(DeviceNamed(*catalog, "rtx-4090-48gb"),
              EqualsProto(ParseText<v1::Hardware>(R"(
                  id: "rtx-4090-48gb" name: "RTX 4090 48GB" memory_gib: 48
                  bandwidth_gb_per_second: 1008 segment: SEGMENT_MINI_PC
                  compute_capability: "12.0")")));
}

// Both ids are what the first release gave, to the two encodings of the name.
TEST(OverlayTest, ADecomposedNameTakesTheComposedIdAndAnswersToItsOldOne) {
  const auto catalog =
      Unwrap(WithCsv("name,memory,bandwidth\nCafe\u0301 Card,24,900\n"));
  EXPECT_EQ(DeviceNamed(*catalog, "cafe-card-969f6def").id(),
            "caf-card-ce39df7d");
}

TEST(OverlayTest, CsvAddsNoDeviceForATotal) {
  const auto catalog = Unwrap(
      WithCsv("name,memory,bandwidth\nA1,8,100\nA2,8,200\nTotal,16,300\n"));
  EXPECT_EQ(catalog->contents().hardware_size(), 4 + 2);
}

TEST(OverlayTest, CsvChangesMemoryOnlyByIdAndOnlyIfItDiffers) {
  const auto catalog =
      Unwrap(WithCsv("id,memory\nrtx-4090-24gb,48\nrtx-3090-24gb,24\n"));
  EXPECT_EQ(DeviceNamed(*catalog, "rtx-4090-24gb").memory_gib(), 48);
  EXPECT_THAT(DeviceNamed(*catalog, "3090"),
              EqualsProto(DeviceNamed(BuiltIn(), "3090")));
}

TEST(OverlayTest, CsvFaultsNameTheLine) {
  for (const auto& [text, error] : OverlayFaults{
           {"device,price\n\nRTX 4091,1", "line 3: unknown hardware"},
           {"device,price\nRTX 3060,1", "line 2: \"RTX 3060\" is ambiguous"},
           {"device,price\n4090,1\nRTX 4090,2", "line 3: hardware \"rtx-4090"},
           {"device,price\n4090,1\n3090,-1", "line 3: hardware \"rtx-3090"},
           {"device,price\n4090,€9", "line 2: price_usd"},
           {"device,price,currency\n4090,9,JPY",
            "line 2: price_usd: \"9\" is in \"JPY\""},
           {"device,date\n4090,01/02/2026",
            "line 2: price_date: \"01/02/2026\" could"},
           {"device,basis\n4090,used", "line 2: price_basis"},
           {"device,memory,bandwidth\n4090,48,1008",
            "line 2: \"4090\" with 48 GiB"},
           {"device,preis\n4090,1", "line 1: the header needs"},
       }) {
    EXPECT_THAT(WithCsv(text), IsRefused("f: " + error));
  }
}

TEST(OverlayTest, LaterFilesWinAndTakeTheBlame) {
  const ScratchDir first;
  const ScratchDir second;
  first.Write("a.CSV", "device,price\nmine,3");
  first.Write("b.textproto",
              "format_version: 1 hardware { name: 'Mine' memory_gib: 8 "
              "bandwidth_gb_per_second: 100 price_usd: 2 power_watts: 1 }");
  first.Write(".hidden.json", "not read");
  first.Write("README.md", "not read");
  second.Write("c.csv", "id,power\nmine,5");
  const auto catalog = Unwrap(LoadCatalog({first.path(), second.path()}));
  const v1::Hardware& mine = DeviceNamed(*catalog, "mine");
  EXPECT_THAT((std::vector{mine.price_usd(), mine.power_watts()}),
              ElementsAre(3, 5));

  first.Write("a.CSV", "device,price\nmine,-3");
  EXPECT_THAT(LoadCatalog({first.path(), second.path()}),
              IsRefused("a.CSV: line 2"));
}

TEST(OverlayTest, BadPathsAndLimitsAreRefused) {
  const ScratchDir dir;
  EXPECT_THAT(LoadCatalog({dir.PathOf("none")}), IsRefused("none: No such"));
  dir.Write("prices.xlsx", "");
  EXPECT_THAT(LoadCatalog({dir.path()}), IsRefused("must end in"));
  dir.Write("big.json", std::string(kMaxOverlayFileBytes + 1, ' '));
  EXPECT_THAT(LoadCatalog({dir.path()}),
              IsRefused("big.json: the file is larger"));
  EXPECT_THAT(WithTextproto(std::string(kMaxOverlayMessages + 1, '{')),
              IsRefused("more than the limit"));
}

TEST(OverlayTest, DamagedFilesLoadOrNameALine) {
  std::mt19937 random(4);
  for (const auto& [name, format] :
       {std::pair("entries.textproto", OverlayFormat::kTextproto),
        std::pair("entries.json", OverlayFormat::kJson),
        std::pair("hardware.csv", OverlayFormat::kCsv)}) {
    const std::string clean = FileContents(
        absl::StrCat(FITMATRIX_SOURCE_DIR "/tests/frozen/release_1/", name));
    for (int i = 0; i < 150; ++i) {
      const std::string text = Damaged(clean, random);
      const absl::Status status = OverlaidWith(format, text).status();
      EXPECT_TRUE(status.ok() || absl::StartsWith(status.message(), "f: line "))
          << status << "\n"
          << text;
    }
  }
}

}  // namespace
}  // namespace fitmatrix
