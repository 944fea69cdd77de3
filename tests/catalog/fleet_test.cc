#include "catalog/fleet.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/text_file.h"
#include "catalog/machine.h"
#include "tests/catalog/built_in.h"
#include "tests/catalog/damage.h"

namespace fitmatrix {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<v1::Machine> FleetOf(absl::string_view text) {
  return Unwrap(ParseFleet(BuiltIn(), text));
}

std::string NotesOn(absl::string_view text) {
  std::vector<std::string> notes;
  Unwrap(ParseFleet(BuiltIn(), text, &notes));
  return absl::StrJoin(notes, "\n");
}

// Each machine as "NAME: COUNT x ID + ...".
std::vector<std::string> MachinesIn(absl::string_view text) {
  std::vector<std::string> lines;
  for (const v1::Machine& machine : Unwrap(ParseFleet(BuiltIn(), text))) {
    lines.push_back(
        machine.name() + ": " +
        absl::StrJoin(machine.devices(), " + ",
                      [](std::string* out, const v1::DeviceGroup& group) {
                        absl::StrAppend(out, group.count(), " x ",
                                        group.hardware());
                      }));
  }
  return lines;
}

TEST(FleetTest, ReadsMachines) {
  EXPECT_THAT(MachinesIn("Our lab\nHost;GPU;Qty;VRAM\n"
                         "=desk;RTX 4090;;\nrack;a100 sxm;4x;80 GB\n;t4;2;\n"),
              ElementsAre("=desk: 1 x rtx-4090-24gb", "rack: 4 x a100-sxm-80gb",
                          "NVIDIA Tesla T4 16GB: 2 x t4-16gb"));
}

TEST(FleetTest, ReadsTheCountUnderAnyUsualHeading) {
  for (const char* heading :
       {"num_gpus", "No. of GPUs", "GPUs per node", "GPUs/host", "# of cards",
        "nGPU", "GPU Qty", "device_count", "gpu_count", "Number of GPUs",
        "Accelerators"}) {
    EXPECT_THAT(MachinesIn(absl::StrCat("name,device,", heading, "\na,4090,4")),
                ElementsAre("a: 4 x rtx-4090-24gb"))
        << heading;
  }
}

TEST(FleetTest, TellsWhichColumnsItIgnored) {
  std::vector<std::string> notes;
  const std::vector<v1::Machine> machines = Unwrap(ParseFleet(
      BuiltIn(),
      "device,racks,quantity,GPUs per node,num_cpus\n4090,100,100,4,2",
      &notes));
  EXPECT_EQ(DeviceCountOf(machines[0]), 4);
  EXPECT_THAT(notes,
              ElementsAre("ignored the unknown columns \"racks\", \"num_cpus\"",
                          "ignored the column \"quantity\", since \"GPUs per "
                          "node\" counts each machine's devices"));
}

TEST(FleetTest, NamesAColumnOfDatesAsIgnored) {
  EXPECT_THAT(
      NotesOn("device,price,date,price_date\n4090,900,2026-01,2026-02"),
      HasSubstr("ignored the unknown columns \"date\", \"price_date\""));
}

TEST(FleetTest, ATotalIsNoMachineWhateverElseItsRowHolds) {
  constexpr char kTwo[] = "name,device,count,notes\na,L4,2,\nb,L4,4,\n";
  for (const char* total :
       {"Total,L4,6", "Subtotal rack A,L4,6", "Grand total:,all GPUs,600",
        "Total (2 machines),mixed,6", "Rack A total,L4,6", "Total GPUs,,6",
        "everything,Total,6", "both,L4,6,Subtotal"}) {
    const std::string text = absl::StrCat(kTwo, total);
    EXPECT_THAT(MachinesIn(text),
                ElementsAre("a: 2 x l4-24gb", "b: 4 x l4-24gb"))
        << total;
    EXPECT_THAT(NotesOn(text), HasSubstr("line 4: ignored")) << total;
  }
  EXPECT_EQ(FleetOf(absl::StrCat(kTwo, "Total War,L4,1")).size(), 3);
}

TEST(FleetTest, ATotalIsToldByItsPriceInAnyCurrency) {
  for (const char* currency : {"USD", "EUR"}) {
    const std::string text = absl::StrCat(
        "name,device,price,currency\na,L4,2000,", currency, "\nb,L4,1000,",
        currency, "\nRack A total,L4,3000,", currency);
    EXPECT_EQ(Unwrap(ParseFleet(BuiltIn(), text, nullptr, currency)).size(), 2)
        << currency;
  }
}

TEST(FleetTest, APriceIsTheWholeMachinesAndReplacesTheCatalogs) {
  const std::vector<v1::Machine> machines =
      Unwrap(ParseFleet(BuiltIn(),
                        "name,device,count,price,unit price\n"
                        "a,3090,2,\"$1,500\",\nb,3090,2,,700\nc,3090,2,,\n"));
  EXPECT_EQ(machines[0].price(), 1500);
  EXPECT_EQ(machines[0].price_kind(), v1::PRICE_KIND_SYSTEM);
  EXPECT_EQ(machines[1].price(), 2 * 700);
  EXPECT_EQ(machines[1].price_kind(), v1::PRICE_KIND_CARD);
  EXPECT_EQ(machines[2].price(), 0);
  EXPECT_FALSE(machines[2].price_unknown());
  EXPECT_TRUE(
      Unwrap(ParseFleet(BuiltIn(), "device,price\n3090,0"))[0].price_unknown());
}

TEST(FleetTest, PricesMustBeInTheBuyersCurrency) {
  constexpr char kEuros[] = "device,price,currency\n4090,2500,EUR\n";
  EXPECT_THAT(ParseFleet(BuiltIn(), kEuros), IsRefused("line 2"));
  EXPECT_EQ(Unwrap(ParseFleet(BuiltIn(), kEuros, nullptr, "EUR"))[0].price(),
            2500);
  EXPECT_THAT(
      ParseFleet(BuiltIn(), "device,price\n4090,$2500\n", nullptr, "EUR"),
      IsRefused("line 2"));
}

TEST(FleetTest, ReadsHostsRentsAndWholeMachines) {
  const std::vector<v1::Machine> machines =
      Unwrap(ParseFleet(BuiltIn(),
                        "id,name,device,ram,price_per_hour\n"
                        "7,desk,RTX 3090 + RTX 3060 12GB,64 "
                        "GB,\n,cloud,g5.xlarge,,0.75\n,cloud,t4,,\n"));
  ASSERT_EQ(machines.size(), 3);
  EXPECT_EQ(machines[0].id(), "7");
  EXPECT_EQ(machines[0].devices_size(), 2);
  EXPECT_EQ(machines[0].host().memory_gib(), 64);
  EXPECT_EQ(machines[1].price_per_hour(), 0.75);
  EXPECT_EQ(machines[1].id(), "cloud");
  EXPECT_EQ(machines[2].id(), "cloud-2");
}

TEST(FleetTest, ReadsEveryFormOfTheDriversOutput) {
  for (const char* header : {"name, memory.total [MiB]\n", ""}) {
    for (const char* unit : {" MiB\n", "\n"}) {
      EXPECT_THAT(MachinesIn(absl::StrCat(
                      header, "NVIDIA GeForce RTX 4060 Ti, 16380", unit,
                      "NVIDIA GeForce RTX 4060 Ti, 8188", unit,
                      "NVIDIA GeForce RTX 4060 Ti, 16380", unit)),
                  ElementsAre(::testing::EndsWith(
                      ": 1 x rtx-4060-ti-16gb + 1 x rtx-4060-ti-8gb + 1 x "
                      "rtx-4060-ti-16gb")));
    }
  }
  EXPECT_THAT(MachinesIn("Tesla T4\nTesla T4\n"),
              ElementsAre("NVIDIA Tesla T4 16GB: 2 x t4-16gb"));
}

TEST(FleetTest, HostsStayApart) {
  EXPECT_THAT(MachinesIn("host, index, name\na, 0, L4\na, 1, L4\nb, 0, L4\n"),
              ElementsAre("a: 2 x l4-24gb", "b: 1 x l4-24gb"));
  EXPECT_THAT(MachinesIn("name\nL4\nL4\nname\nL4\n"),
              ElementsAre("NVIDIA L4 24GB: 2 x l4-24gb",
                          "NVIDIA L4 24GB: 1 x l4-24gb"));
}

TEST(FleetTest, SeparateOffersNeverJoin) {
  for (const char* text :
       {"sku,gpu,price\nA,RTX 3090,900\nB,RTX 3090,900",
        "shop,gpu,price\nA,RTX 3090,900\nB,RTX 3090,900",
        "provider,gpu,price_per_hour\nrunpod,4090,0.69\nvast,4090,0.35",
        "provider,gpu\nrunpod,4090\nvast,4090",
        "name,gpu,rent\nrunpod,4090,0.69\nrunpod,3090,0.35",
        "name,gpu,rent,zone\nrunpod,4090,0.69,eu\nrunpod,4090,0.69,us",
        "sku,gpu,ram\nA,3090,32\nB,3090,128", "gpu,ram\n3090,32\n3090,128",
        "host,gpu,ram\na,3090,32\na,3090,128",
        "host,gpu,rent\na,3090,1\na,3090,2",
        "host,gpu,unit_price\na,3090,700\na,4090,",
        "name,host,gpu\nAlice,ws1,3090\nAlice,ws2,4090",
        "server,gpu,count\nR760,L4,1\nR760,L40S,1"}) {
    const std::vector<v1::Machine> machines = FleetOf(text);
    ASSERT_EQ(machines.size(), 2) << text;
    EXPECT_EQ(DeviceCountOf(machines[0]), 1) << text;
    EXPECT_NE(machines[0].id(), machines[1].id()) << text;
  }
  EXPECT_THAT(NotesOn("host,gpu,ram\na,3090,32\na,3090,128"),
              HasSubstr("line 3: read as another machine than line 2"));
}

TEST(FleetTest, AHostnameIsOneMachine) {
  constexpr char kPricedOnce[] =
      "host,gpu,price\na,3090,\na,3090,3000\na,3090,";
  EXPECT_THAT(MachinesIn(kPricedOnce), ElementsAre("a: 3 x rtx-3090-24gb"));
  EXPECT_EQ(FleetOf(kPricedOnce)[0].price(), 3000);
  constexpr char kCounted[] = "host,gpu,count\na,3090,2\nb,L4,1\na,4090,1";
  EXPECT_THAT(MachinesIn(kCounted),
              ElementsAre("a: 2 x rtx-3090-24gb + 1 x rtx-4090-24gb",
                          "b: 1 x l4-24gb"));
  EXPECT_THAT(NotesOn(kCounted), HasSubstr("2 lines as one machine of 3"));
  EXPECT_EQ(FleetOf("host,gpu,ram\na,3090,\na,3090,128")[0].host().memory_gib(),
            128);
}

TEST(FleetTest, EqualLinesAreOneMachineAndANoteSaysSo) {
  constexpr char kTwice[] = "gpu,price\n3090,900\n3090,900";
  EXPECT_EQ(FleetOf(kTwice)[0].price(), 1800);
  EXPECT_THAT(NotesOn(kTwice), HasSubstr("of 2 devices, at $1,800"));
  EXPECT_THAT(NotesOn("Tesla T4\nTesla T4\n"), IsEmpty());
}

TEST(FleetTest, APriceForATimeIsARent) {
  // A mean month has 730.5 hours.
  for (const char* text :
       {"gpu,Price ($/hr)\n4090,2", "gpu,Price (per month)\n4090,1461",
        "gpu,rent (per month)\n4090,1461", "gpu,rent\n4090,$2.00/hr",
        "gpu,price\n4090,$48 a day", "gpu,Cost (hourly)\n4090,2",
        "gpu,count,unit price ($/h)\n4090,4,0.5",
        "gpu,count,Price ($/GPU/hr)\n4090,4,0.5",
        "gpu,count,rent\n4090,4,$0.50 per GPU hour"}) {
    const v1::Machine machine = FleetOf(text)[0];
    EXPECT_DOUBLE_EQ(machine.price_per_hour(), 2) << text;
    EXPECT_EQ(machine.price(), 0) << text;
  }
  EXPECT_DOUBLE_EQ(FleetOf("gpu,price\nL4,$96 per 2 days")[0].price_per_hour(),
                   2);
  for (const char* heading : {"Price (second hand)", "Price (min)"})
    EXPECT_EQ(FleetOf(absl::StrCat("gpu,", heading, "\nL4,900"))[0].price(),
              900);
}

TEST(FleetTest, MemoryColumnsCompleteANameButNeverContradictIt) {
  for (const char* text : {"gpu,ram\n3090,131072", "gpu,ram (MB)\n3090,131072",
                           "gpu,ram\nno GPU,128", "gpu,ram\nRyzen 5 5600X,128",
                           "gpu,ram\n3090 + 128GB RAM,125.6"}) {
    EXPECT_EQ(FleetOf(text)[0].host().memory_gib(), 128) << text;
  }
  EXPECT_THAT(NotesOn("gpu,ram\n3090,65536"), HasSubstr("as MiB"));
  EXPECT_EQ(FleetOf("gpu,ram\n3090,8 TB")[0].host().memory_gib(), 8192);
  EXPECT_THAT(MachinesIn("name,gpu,vram,ram\na,2x RTX 3060,12,\nb,M4 Max,,128"),
              ElementsAre("a: 2 x rtx-3060-12gb", "b: 1 x m4-max-40c-128gb"));
  for (const char* name :
       {"M4 Max 128GB", "RTX 3090 + 32GB RAM", "g5.xlarge"}) {
    EXPECT_THAT(ParseFleet(BuiltIn(), absl::StrCat("gpu,ram\n", name, ",64")),
                IsRefused("line 2: host_memory_gib: 64 contradicts"));
  }
}

TEST(FleetTest, AnOfferKeepsItsLabelsItsKindOfPriceAndItsCount) {
  constexpr char kOffer[] =
      "sku,gpu,count,price,price_kind,URL,label:Rack\n"
      "B,3090,2,1400,card,http://shop.test/b,7";
  const v1::Machine offer = FleetOf(kOffer)[0];
  EXPECT_EQ(offer.name(), "2× NVIDIA GeForce RTX 3090 24GB (B)");
  EXPECT_EQ(offer.price(), 1400);
  EXPECT_EQ(offer.price_kind(), v1::PRICE_KIND_CARD);
  EXPECT_EQ(offer.labels().at("url"), "http://shop.test/b");
  EXPECT_EQ(offer.labels().at("Rack"), "7");
  EXPECT_THAT(NotesOn(kOffer), IsEmpty());
  EXPECT_EQ(Unwrap(ParseFleet(BuiltIn(), "gpu,count\nL4,2", nullptr, "USD",
                              FleetNaming::kByParts))[0]
                .name(),
            "2× NVIDIA L4 24GB");
  EXPECT_THAT(NotesOn("gpu,url\nL4," + std::string(1024, 'x')),
              HasSubstr("were ignored"));
  EXPECT_THAT(ParseFleet(BuiltIn(), "gpu,price,price_kind\nL4,9,box"),
              IsRefused("line 2: price_kind"));
}

TEST(FleetTest, AnotherCurrencyNamesTheFlagForIt) {
  for (const char* text : {"gpu,price,currency\nL4,9,eur", "gpu,price\nL4,€9",
                           "gpu,Price (EUR)\nL4,9"}) {
    EXPECT_THAT(ParseFleet(BuiltIn(), text), IsRefused("--currency=EUR"));
  }
}

TEST(FleetTest, EveryReportedMemorySettlesOnItsDevice) {
  for (const v1::Hardware& device : BuiltIn().contents().hardware()) {
    if (device.vendor() != "NVIDIA" || device.reported_memory_gib() == 0)
      continue;
    // The driver's name lacks the memory, but has a MIG slice's profile.
    std::string name = device.name();
    if (name.ends_with("GB")) name.resize(name.rfind(' '));
    EXPECT_THAT(
        MachinesIn(absl::StrCat(
            name, ", ", static_cast<int>(device.reported_memory_gib() * 1024),
            " MiB")),
        ElementsAre(absl::StrCat(device.name(), ": 1 x ", device.id())));
  }
}

TEST(FleetTest, FaultsNameTheLineAndCause) {
  const auto parse = [](absl::string_view text) {
    return ParseFleet(BuiltIn(), text).status();
  };
  EXPECT_THAT(parse("device\n4090\nRTX 3060"),
              IsRefused("line 3: \"RTX 3060\" is ambiguous"));
  EXPECT_THAT(parse("NVIDIA RTX 9999, 1024 MiB"), IsUnknown("line 1: unknown"));
  EXPECT_THAT(parse("NVIDIA GeForce RTX 4090, 49140 MiB"),
              IsRefused("47.99 GiB is not in the catalog"));
  EXPECT_THAT(parse("device,count\n4090,0"), IsRefused("line 2: count"));
  EXPECT_THAT(parse("device,price\n4090,-5"), IsRefused("line 2: price"));
  EXPECT_THAT(parse("name,device\ndesk,"),
              IsRefused("line 2: device: is empty"));
  EXPECT_THAT(parse("name,device\n"), IsRefused("no machines"));
  EXPECT_THAT(parse("desk,RTX 4090,1"), IsRefused("no header"));
}

TEST(FleetTest, LimitsAreEnforced) {
  std::string devices;
  for (int i = 0; i < 65; ++i) devices += "L4\n";
  EXPECT_THAT(ParseFleet(BuiltIn(), devices).status(), IsRefused("line 65"));
  std::string machines = "device,count\n";
  for (size_t i = 0; i <= kMaxFleetMachines; ++i) machines += "t4-16gb,1\n";
  EXPECT_THAT(ParseFleet(BuiltIn(), machines).status(),
              IsRefused("more machines"));
}

TEST(FleetTest, DamagedFilesGiveValidMachinesOrAClearError) {
  std::mt19937 random(3);
  for (int i = 0; i < 200; ++i) {
    const std::string text = Damaged(
        "name,device,count,price,memory\n"
        "\"a, b\",RTX 3060,2,\"$1,599\",12 GB\nc,T4,1,20.5,\n",
        random);
    const auto machines = ParseFleet(BuiltIn(), text);
    if (!machines.ok()) {
      EXPECT_TRUE(IsUtf8(machines.status().message())) << text;
      continue;
    }
    for (v1::Machine machine : *machines) {
      EXPECT_TRUE(CompleteMachine(BuiltIn(), machine).ok()) << text;
    }
  }
}

}  // namespace
}  // namespace fitmatrix
