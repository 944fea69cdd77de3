#include "catalog/machine.h"

#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "catalog/machine_names.h"
#include "tests/catalog/built_in.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

v1::Machine MachineNamed(absl::string_view name,
                         absl::string_view currency = "USD") {
  return std::get<v1::Machine>(Unwrap(FindHardware(BuiltIn(), name, currency)));
}

absl::Status Completed(const std::string& text) {
  auto machine = ParseText<v1::Machine>(text);
  return CompleteMachine(BuiltIn(), machine);
}

TEST(MachineNamesTest, ACountIsReadAsPeopleWriteIt) {
  for (const char* name :
       {"2x RTX 3090", "2 x 3090", "2×RTX 3090", "dual 3090", "Two RTX 3090",
        "RTX 3090 x2", "3090 + 3090", "2x-rtx-3090-24gb", "2*3090",
        "dual 3090s", "3090x2", "RTX 3090 (x2)", "RTX 3090 (2x)"}) {
    EXPECT_EQ(MachineNamed(name).id(), "2x-rtx-3090-24gb") << name;
  }
}

TEST(MachineNamesTest, PartsAreReadAndTheirIdAndNameReadBack) {
  const std::pair<const char*, const char*> cases[] = {
      {"RTX 3090 + RTX 3060 12GB", "rtx-3090-24gb+rtx-3060-12gb"},
      {"4090 with 128 GB of RAM", "rtx-4090-24gb+128gb-ram"},
      {"2x T4, L4 and 64GiB RAM", "2x-t4-16gb+l4-24gb+64gb-ram"},
      {"no GPU, 32 GB of RAM", "no-gpu+32gb-ram"},
      {"no graphics card, 32 GB of RAM", "no-gpu+32gb-ram"},
      {"3090 + Ryzen 5 5600X + 64GB RAM",
       "rtx-3090-24gb+ryzen-5-5600x+64gb-ram"}};
  for (const auto& [name, id] : cases) {
    const v1::Machine machine = MachineNamed(name);
    EXPECT_EQ(machine.id(), id);
    EXPECT_EQ(MachineNamed(machine.id()).id(), id);
    EXPECT_EQ(MachineNamed(machine.name()).id(), id);
    // As a query string delivers it, if it was not escaped.
    EXPECT_EQ(MachineNamed(absl::StrReplaceAll(id, {{"+", " "}})).id(), id);
  }
}

TEST(MachineNamesTest, TheHostsMemoryIsReadAsPeopleWriteIt) {
  for (const char* name :
       {"4090 + 64GB", "4090 + 64GB DDR5", "4090 + 64GB DDR4 RAM",
        "4090 + 2x32GB RAM", "4090 64GB RAM", "4090, 2 x 32 GB DDR5-6000",
        "4090 + 64GB memory", "4090 with 24GB VRAM and 64GB RAM",
        "4090 + CPU + 64GB RAM"}) {
    EXPECT_EQ(MachineNamed(name).id(), "rtx-4090-24gb+64gb-ram") << name;
  }
  EXPECT_EQ(MachineNamed("CPU + 64GB RAM").id(), "no-gpu+64gb-ram");
}

TEST(MachineNamesTest, ADevicesOwnMemorySettlesIt) {
  const std::pair<const char*, const char*> cases[] = {
      {"M4 Max + 128GB RAM", "m4-max-40c-128gb"},
      {"Ryzen AI Max+ 395 + 128GB RAM", "ryzen-ai-max-395-128gb"},
      {"Ryzen AI Max+ 395 96GB RAM", "ryzen-ai-max-395-96gb"},
      {"Mac Studio M3 Ultra with 512GB RAM", "m3-ultra-80c-512gb"},
      {"RTX 4090 with 24GB memory", "rtx-4090-24gb"},
      {"NVIDIA GeForce RTX 4060 Ti, 16380 MiB", "rtx-4060-ti-16gb"},
      {"Tesla T4, 15360 MiB", "t4-16gb"},
      {"RTX 3060 with 12GB of VRAM", "rtx-3060-12gb"}};
  for (const auto& [name, id] : cases) {
    const int index = std::get<int>(Unwrap(FindHardware(BuiltIn(), name)));
    EXPECT_EQ(BuiltIn().contents().hardware(index).id(), id) << name;
  }
}

TEST(MachineNamesTest, WhatHasTwoReadingsIsNotGuessed) {
  for (const char* name :
       {"RTX 4090 with 48GB memory", "RTX 4090 24GB RAM", "24GB, RTX 4090"}) {
    EXPECT_THAT(FindHardware(BuiltIn(), name), IsRefused("or the host's"));
  }
  for (const char* name : {"M4 Max + 32GB RAM", "M3 Ultra + 256GB RAM"})
    EXPECT_THAT(FindHardware(BuiltIn(), name), IsRefused("ambiguous")) << name;
  for (const char* name : {"dual 4080s", "MI250x2", "RTX 4090 48GB"})
    EXPECT_THAT(FindHardware(BuiltIn(), name), IsUnknown("unknown")) << name;
  for (const char* name : {"2x g5.xlarge", "g5.xlarge + 64GB RAM"})
    EXPECT_THAT(FindHardware(BuiltIn(), name), IsRefused("a whole machine"));
}

TEST(MachineNamesTest, InAListMemoryBelongsToTheHardwareBeforeIt) {
  EXPECT_THAT(
      JoinMemoryToHardware(
          {"16GB RAM", "32GB RAM", "4090", "64GB RAM", "3090"}),
      ::testing::ElementsAre("16GB RAM", "32GB RAM", "4090, 64GB RAM", "3090"));
}

TEST(MachineNamesTest, EveryDevicesOwnNameStaysThatDevice) {
  const auto& devices = BuiltIn().contents().hardware();
  for (int i = 0; i < devices.size(); ++i) {
    EXPECT_EQ(std::get<int>(Unwrap(FindHardware(BuiltIn(), devices[i].name()))),
              i);
    if (IsProcessor(devices[i])) continue;
    EXPECT_EQ(MachineNamed("2x " + devices[i].name()).id(),
              "2x-" + devices[i].id());
  }
}

TEST(MachineNamesTest, AnInstanceTypeHasItsRentOnlyInDollars) {
  const v1::Machine machine = MachineNamed("G5.12xlarge");
  EXPECT_EQ(DeviceCountOf(machine), 4);
  EXPECT_GT(machine.price_per_hour(), 0);
  EXPECT_EQ(MachineNamed("g5.12xlarge", "EUR").price_per_hour(), 0);
  EXPECT_THAT(FindHardware(BuiltIn(), "g5.3xlarge"),
              IsUnknown("aws-g5.2xlarge"));
}

TEST(MachineNamesTest, AProductsOwnWithOrCommaDividesNoParts) {
  const v1::Machine machine =
      MachineNamed("3090, AMD Ryzen 5 5600G with Radeon Graphics");
  EXPECT_EQ(DeviceCountOf(machine), 1);
  EXPECT_EQ(MachineNamed(machine.id()).id(), machine.id());
  EXPECT_EQ(MachineNamed("3090 + 5600G").host().processor(), "5600G");
  for (const char* name :
       {"GeForce RTX 9999 with Max-Q Design",
        "Advanced Micro Devices, Inc. [AMD/ATI] Navi 99 [Radeon RX 1]",
        "AMD Radeon RX 1 (radeonsi, navi99, LLVM 15)"}) {
    EXPECT_THAT(FindHardware(BuiltIn(), name), IsUnknown(name));
  }
}

TEST(MachineNamesTest, APartAtFaultIsNamed) {
  EXPECT_THAT(FindHardware(BuiltIn(), "3090 + RTX 3060"),
              IsRefused("ambiguous"));
  EXPECT_THAT(FindHardware(BuiltIn(), "2x RTX 9999"), IsUnknown("rtx 9999"));
  EXPECT_THAT(FindHardware(BuiltIn(), "65x T4"), IsRefused("from 1 to 64"));
  EXPECT_THAT(FindHardware(BuiltIn(), "no GPU"), IsRefused("add its memory"));
  EXPECT_THAT(FindHardware(BuiltIn(), "no GPU + T4"), IsRefused("both"));
}

TEST(CompleteMachineTest, AContradictionNamesItsField) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "host.memory_gib: is required"},
      {"devices {}", "devices[0].hardware"},
      {"devices { hardware: 't4' count: -1 }", "devices[0].count"},
      {"devices { hardware: 't4' count: 40 } devices { hardware: 'l4' count: "
       "40 }",
       "devices: there are 80"},
      {"devices { hardware: 't4' pcie_lane_count: 3 }",
       "devices[0].pcie_lane_count"},
      {"devices { hardware: 't4' } host { processor: 'RTX 4090' }",
       "host.processor"},
      {"devices { hardware: 'm4-max-40c-128gb' } host { memory_gib: 32 }",
       "host.memory_gib"},
      {"devices { hardware: 'm4-max-40c-128gb' } price: 9 price_kind: "
       "PRICE_KIND_CARD",
       "price_kind"},
      {"devices { hardware: 't4' } price: 9 price_unknown: true",
       "price_unknown"},
      {"devices { hardware: 't4' } price: nan", "price"},
      {"devices { custom_hardware { memory_gib: 8 } }",
       "devices[0].custom_hardware.bandwidth"}};
  for (const auto& [text, field] : cases)
    EXPECT_THAT(Completed(text), IsRefused(field)) << text;
}

TEST(CompleteMachineTest, LimitsAreEnforced) {
  std::string groups;
  for (int i = 0; i < 17; ++i) groups += "devices { hardware: 't4' }";
  EXPECT_THAT(Completed(groups), IsRefused("devices"));
  std::string labels = "devices { hardware: 't4' }";
  for (int i = 0; i < 8; ++i)
    absl::StrAppend(&labels, "labels { key: '", i, "' value: '",
                    std::string(200, 'x'), "' }");
  EXPECT_THAT(Completed(labels), IsRefused("labels"));
}

TEST(CompleteMachineTest, AFaultInAMapIsToldByItsFirstKey) {
  std::string text = "devices { hardware: 't4' }";
  for (char key = 'p'; key >= 'a'; --key) {
    absl::StrAppend(&text, "labels { key: '", std::string(1, key), "' value: '",
                    std::string(key < 'c' ? 1 : 300, 'x'), "' }");
  }
  EXPECT_THAT(Completed(text), IsRefused(R"(labels["c"].value: is longer)"));
}

}  // namespace

}  // namespace fitmatrix
