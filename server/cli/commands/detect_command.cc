#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/own_machines.h"
#include "server/cli/terminal/json.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {
namespace {

std::string MachinePage(const v1::Machine& machine, Look look) {
  constexpr int kLabelWidth = 10;
  Page page(look);
  page.Paragraph({machine.name(), Ink::kBold});
  for (const v1::DeviceGroup& group : machine.devices()) {
    page.Labelled(
        {"Devices", Ink::kFaint}, kLabelWidth,
        absl::StrCat(
            group.count(), "× ", group.hardware(),
            group.pcie_lane_count() > 0
                ? absl::StrCat(", on ", group.pcie_lane_count(), " PCIe lanes")
                : ""));
  }
  const v1::Host& host = machine.host();
  if (host.memory_gib() > 0) {
    page.Labelled(
        {"Host", Ink::kFaint}, kLabelWidth,
        absl::StrCat(
            host.memory_gib(), " GiB",
            host.bandwidth_gb_per_second() > 0
                ? absl::StrCat(" at ", host.bandwidth_gb_per_second(), " GB/s")
                : "",
            host.pcie_generation() > 0
                ? absl::StrCat(", PCIe ", host.pcie_generation(), ".0")
                : ""));
  }
  page.Line();
  page.Line({{"Try: fitmatrix matrix --hardware=this --best_per=model",
              Ink::kFaint}});
  return page.Take();
}

class DetectCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {"detect",
            "Describe this machine, as --hardware=this takes it.",
            {"detect", "detect --format=json"}};
  }

  void Declare(Flags& flags) override {
    flags.AddChoice("--format", {"table", "json"},
                    "How to show it. The JSON is a Machine.", &format_);
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    ASSIGN_OR_RETURN(const v1::Machine machine,
                     DetectThisMachine(*client, console));
    if (format_ == "table")
      return console.out.Write(MachinePage(machine, console.out.look()));
    return WriteJson(machine, console.out);
  }

 private:
  std::string format_ = "table";
  ClientFlags client_;
};

}  // namespace

std::unique_ptr<Command> NewDetectCommand() {
  return std::make_unique<DetectCommand>();
}

}  // namespace fitmatrix
