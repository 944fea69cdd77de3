#include "server/cli/detect/detect.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/machine.h"
#include "catalog/machine_names.h"
#include "server/cli/detect/seen_gpus.h"

namespace fitmatrix {
namespace {

// Returns what follows the first "`key`:" in a file of /proc.
std::string ProcValue(absl::string_view text, absl::string_view key) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(':', 1));
    if (absl::StripAsciiWhitespace(parts.first) == key)
      return std::string(absl::StripAsciiWhitespace(parts.second));
  }
  return "";
}

// The kernel and firmware keep a few percent, so the total is rounded up to the
// next size that modules add up to. 0: not known.
double InstalledGib(absl::string_view meminfo) {
  double kib = 0;
  const std::string total = ProcValue(meminfo, "MemTotal");
  if (!absl::SimpleAtod(total.substr(0, total.find(' ')), &kib) ||
      !(kib > 0 && kib < 1e11))
    return 0;
  const double gib = kib / (1 << 20);
  const double step = std::max(1.0, std::exp2(std::floor(std::log2(gib))) / 8);
  return step * std::ceil(gib / step);
}

// "13th Gen Intel(R) Core(TM) i9-13900K" is "Intel Core i9-13900K", and "AMD
// Ryzen 9 7950X 16-Core Processor" is "AMD Ryzen 9 7950X".
std::string ProcessorName(absl::string_view cpuinfo) {
  const std::string name = absl::StrReplaceAll(ProcValue(cpuinfo, "model name"),
                                               {{"(R)", ""}, {"(TM)", ""}});
  std::vector<absl::string_view> words;
  for (const absl::string_view word :
       absl::StrSplit(name, ' ', absl::SkipEmpty())) {
    if (word == "@" || word == "w/" || word == "with" ||
        absl::StrContains(word, "-Core"))
      break;
    if (word == "Gen") {
      words.clear();
    } else if (word != "CPU" && word != "Processor") {
      words.push_back(word);
    }
  }
  return absl::StrJoin(words, " ");
}

// The names that `name` stands for: "Navi 31 [Radeon RX 7900 XT/7900 XTX]" is
// either of two.
std::vector<std::string> ProductNames(const std::string& name) {
  const size_t open = name.find('[');
  const size_t close = name.rfind(']');
  if (open == std::string::npos || close == std::string::npos || close < open)
    return {name};
  return absl::StrSplit(name.substr(open + 1, close - open - 1), '/');
}

// Returns the one entry that fits `gpu`. One whose memory is the host's is told
// by `host_gib`.
const v1::Hardware* Identify(const Catalog& catalog, const SeenGpu& gpu,
                             double host_gib) {
  std::set<int> found;
  for (const std::string& name : ProductNames(gpu.name)) {
    const absl::Span<const int> candidates =
        catalog.Candidates(EntryKind::kHardware, name);
    if (candidates.empty()) continue;
    const bool shared =
        SharesHostMemory(catalog.contents().hardware(candidates.front()));
    // An integrated GPU's own memory is set aside before the kernel counts.
    const absl::StatusOr<int> index =
        shared ? FindDeviceOfSize(
                     catalog, name,
                     std::max(host_gib, 1.0) + std::floor(gpu.memory_gib))
        : gpu.memory_gib > 0 ? FindDeviceOfSize(catalog, name, gpu.memory_gib)
                             : catalog.Find(EntryKind::kHardware, name);
    if (index.ok()) found.insert(*index);
  }
  return found.size() == 1 ? &catalog.contents().hardware(*found.begin())
                           : nullptr;
}

std::string SeenName(const SeenGpu& gpu) {
  return Quoted(gpu.name) +
         (gpu.memory_gib > 0
              ? absl::StrCat(" with ", std::round(gpu.memory_gib), " GiB")
              : "");
}

void AddCard(const v1::Hardware& device, const SeenGpu& gpu,
             v1::Machine& machine) {
  // Only a slot that holds the card back is worth stating.
  const bool narrow =
      std::has_single_bit(static_cast<uint32_t>(gpu.pcie_lane_count)) &&
      gpu.pcie_lane_count < device.pcie_lane_count();
  const int32_t lanes = narrow ? gpu.pcie_lane_count : 0;
  auto& groups = *machine.mutable_devices();
  if (!groups.empty() && groups.rbegin()->pcie_lane_count() != lanes)
    groups.Add()->set_hardware(device.id());
  AddDevices(device.id(), 1, machine);
  groups.rbegin()->set_pcie_lane_count(lanes);
  const int32_t stated = machine.host().pcie_generation();
  if (gpu.pcie_generation > 0 &&
      gpu.pcie_generation < (stated > 0 ? stated : device.pcie_generation())) {
    machine.mutable_host()->set_pcie_generation(gpu.pcie_generation);
  }
}

// Gives the host its memory, and its processor if the catalog knows that well
// enough.
void DescribeHost(const Catalog& catalog, const std::string& processor,
                  double host_gib, v1::Machine& machine,
                  std::vector<std::string>& notes) {
  if (host_gib == 0) notes.emplace_back("the host's memory was not detected");
  machine.mutable_host()->set_memory_gib(host_gib);
  v1::Machine named = machine;
  named.mutable_host()->set_processor(processor);
  if (!processor.empty() && CompleteMachine(catalog, named).ok()) {
    machine = std::move(named);
    notes.push_back(absl::StrCat(
        "the host's memory bandwidth was not detected; ",
        machine.host().bandwidth_gb_per_second(), " GB/s is the catalog's for ",
        processor, " with every channel filled"));
  } else {
    notes.push_back(absl::StrCat(
        "the host's memory bandwidth was not detected",
        processor.empty() ? ""
                          : absl::StrCat(", nor known for ", Quoted(processor)),
        "; --host_bandwidth_gb_per_second states it"));
  }
}

}  // namespace

absl::StatusOr<v1::Machine> DetectMachine(const Catalog& catalog,
                                          const Readings& readings,
                                          std::vector<std::string>& notes) {
  const double host_gib = InstalledGib(readings.meminfo);
  const std::string processor = ProcessorName(readings.cpuinfo);
  v1::Machine machine;
  const v1::Hardware* integrated = nullptr;
  std::optional<SeenGpu> unknown_card;
  double set_aside_gib = 0;
  for (const SeenGpu& gpu : ListSeenGpus(readings, notes)) {
    const v1::Hardware* device = Identify(catalog, gpu, host_gib);
    if (device == nullptr) {
      notes.push_back(absl::StrCat("left out ", SeenName(gpu),
                                   ", which is no one device in the catalog"));
      if (gpu.is_discrete) unknown_card = gpu;
      set_aside_gib = gpu.memory_gib;
    } else if (SharesHostMemory(*device)) {
      integrated = device;
    } else {
      AddCard(*device, gpu, machine);
    }
  }
  // An integrated GPU often has no name but its processor's.
  if (const v1::Hardware* chip = Identify(
          catalog, {.name = processor, .memory_gib = set_aside_gib}, host_gib);
      integrated == nullptr && chip != nullptr && !IsProcessor(*chip)) {
    integrated = chip;
  }

  if (machine.devices().empty() && integrated != nullptr) {
    AddDevices(integrated->id(), 1, machine);
  } else if (machine.devices().empty() && unknown_card.has_value()) {
    return absl::NotFoundError(
        absl::StrCat("this machine's GPU, ", SeenName(*unknown_card),
                     ", is no one device in the catalog; name it, describe it "
                     "as in 24GB@1008GB/s, or add it to an overlay"));
  } else if (machine.devices().empty() && host_gib == 0) {
    return absl::NotFoundError(
        "neither a GPU nor the host's memory was detected; name the hardware");
  } else {
    if (machine.devices().empty())
      notes.emplace_back("no usable GPU was detected");
    if (integrated != nullptr)
      notes.push_back(
          absl::StrCat("left out the integrated ", integrated->name()));
    DescribeHost(catalog, processor, host_gib, machine, notes);
  }
  RETURN_IF_ERROR(CompleteMachine(catalog, machine));
  return machine;
}

}  // namespace fitmatrix
