#include "catalog/machine_names.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "catalog/base/name_key.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/base/typed_value.h"
#include "catalog/base/units.h"
#include "catalog/internal/entry_names.h"
#include "catalog/internal/name_parts.h"
#include "catalog/machine.h"

namespace fitmatrix {
namespace {

constexpr size_t kMaxMachineNameBytes = 1024;

// Puts a name's parts together. Devices are looked up last, since a later part
// may settle which is meant.
class MachineAssembler {
 public:
  MachineAssembler(const Catalog& catalog, absl::string_view name,
                   MemoryHints hints)
      : catalog_(catalog), name_(name), hints_(hints) {}

  absl::StatusOr<NamedHardware> Assemble(absl::Span<const NamePart> parts) && {
    for (const NamePart& part : parts) RETURN_IF_ERROR(Add(part));
    int index = 0;
    for (const Group& group : groups_) {
      ASSIGN_OR_RETURN(index, Find(group));
      AddDevices(entry(index).id(), group.part->count.value_or(1), machine_);
    }
    if (says_no_gpu_ && !groups_.empty())
      return BadValue(name_, "one machine: it both has a GPU and has none");
    if (groups_.empty() && host_gib() > 0)
      machine_.mutable_host()->set_memory_gib(host_gib());
    if (groups_.empty() && !machine_.has_host()) {
      return BadValue(name_,
                      "a machine; add its memory, as in \"no GPU + 32GB RAM\"");
    }
    RETURN_IF_ERROR(
        InField(Quoted(name_), CompleteMachine(catalog_, machine_)));
    const bool only_device =
        groups_.size() == 1 && !groups_.front().part->count &&
        machine_.host().processor().empty() &&
        (!machine_.has_host() || SharesHostMemory(entry(index)));
    if (only_device) return index;
    return std::move(machine_);
  }

 private:
  struct Group {
    const NamePart* part;
    absl::Span<const int> candidates;  // At least one.
    double gib = 0;                    // Of each, if a later part says.
  };

  const v1::Hardware& entry(int index) const {
    return catalog_.contents().hardware(index);
  }
  double host_gib() const {
    return KnownOr(machine_.host().memory_gib(), hints_.host_gib);
  }
  // Parts are in lower case, which would show in the machine's name.
  std::string AsTyped(const std::string& text) const {
    const size_t at = absl::AsciiStrToLower(name_).find(text);
    if (at == std::string::npos) return text;
    return std::string(name_.substr(at, text.size()));
  }

  bool IsCard(const Group& group) const {
    return !SharesHostMemory(entry(group.candidates.front()));
  }
  std::vector<int> OfSize(const Group& group, double gib) const {
    std::vector<int> found;
    for (const int index : group.candidates) {
      if (entry(index).memory_gib() == gib) found.push_back(index);
    }
    return found;
  }

  absl::Status Add(const NamePart& part) {
    says_no_gpu_ |= part.kind == NamePart::Kind::kNoGpu;
    if (part.kind == NamePart::Kind::kDevice) return AddDevice(part);
    if (part.kind == NamePart::Kind::kMemory) return AddMemory(part);
    return absl::OkStatus();
  }

  absl::Status AddDevice(const NamePart& part) {
    const int count = part.count.value_or(1);
    if (count < 1 || count > kMaxDevicesInMachine) {
      return BadValue(
          part.text,
          absl::StrCat("from 1 to ", kMaxDevicesInMachine, " devices"));
    }
    const absl::Span<const int> candidates =
        catalog_.Candidates(EntryKind::kHardware, part.name);
    if (candidates.empty()) return NoSuchDevice(part.name);
    if (count == 1 && machine_.host().processor().empty() &&
        IsProcessor(entry(candidates.front()))) {
      machine_.mutable_host()->set_processor(AsTyped(part.name));
    } else {
      groups_.push_back({&part, candidates});
    }
    return absl::OkStatus();
  }

  absl::Status NoSuchDevice(absl::string_view name) const {
    const absl::Span<const int> machines =
        catalog_.Candidates(EntryKind::kMachine, name);
    if (machines.empty())
      return catalog_.Find(EntryKind::kHardware, name).status();
    // With no name of its own, it gets an id that spells out its parts.
    const v1::Machine& whole = catalog_.contents().machines(machines.front());
    v1::Machine parts;
    *parts.mutable_devices() = whole.devices();
    *parts.mutable_host() = whole.host();
    RETURN_IF_ERROR(CompleteMachine(catalog_, parts));
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(name),
        " is a whole machine, so it takes no count and no other part; name it "
        "alone, or start from its parts, ",
        parts.id()));
  }

  // Whose memory `part` is, or kUnsaid where a reader could not be sure.
  WrittenMemory::Owner OwnerOf(const NamePart& part) const {
    using enum WrittenMemory::Owner;
    const WrittenMemory::Owner said = part.memory.owner;
    if (said == kDevice || part.joint == NamePart::Joint::kFirst) return said;
    if (part.joint == NamePart::Joint::kPlus || groups_.empty() ||
        !IsCard(groups_.back())) {
      return kHost;
    }
    const Group& card = groups_.back();
    const bool own_size = !OfSize(card, part.memory.gib).empty();
    // Drivers give a card's memory in MiB, and a little less than is sold.
    if (said == kUnsaid)
      return own_size || absl::EndsWith(part.text, "mib") ? kDevice : kUnsaid;
    // Listings call a card's own memory RAM: "RTX 4090 24GB RAM".
    const bool size_given =
        card.gib > 0 || absl::EndsWith(NameKey(card.part->name), "gb");
    return part.joint == NamePart::Joint::kSpace && own_size && !size_given
               ? kUnsaid
               : kHost;
  }

  absl::Status AddMemory(const NamePart& part) {
    const double gib = part.memory.gib;
    const WrittenMemory::Owner owner = OwnerOf(part);
    if (owner == WrittenMemory::Owner::kUnsaid) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(part.text),
          " may be a device's memory or the host's; after the device, write "
          "\"with ",
          gib, "GB VRAM\" or \"+ ", gib, "GB RAM\""));
    }
    if (owner == WrittenMemory::Owner::kHost) {
      if (machine_.host().memory_gib() != 0 || gib <= 0)
        return BadValue(part.text, "the host's memory, given once and above 0");
      machine_.mutable_host()->set_memory_gib(gib);
    } else if (groups_.empty() || groups_.back().gib != 0 || gib <= 0) {
      return BadValue(part.text,
                      "a device's memory, given once after it and above 0");
    } else {
      groups_.back().gib = gib;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int> Find(const Group& group) const {
    const std::string& name = group.part->name;
    // One figure cannot be that of unlike devices.
    const double gib =
        KnownOr(group.gib, groups_.size() == 1 ? hints_.device_gib : 0);
    if (gib > 0) return FindDeviceOfSize(catalog_, name, gib);
    if (!IsCard(group) && !OfSize(group, host_gib()).empty()) {
      return SettleByMemory(catalog_.contents(), name,
                            OfSize(group, host_gib()), host_gib());
    }
    return catalog_.Find(EntryKind::kHardware, name);
  }

  const Catalog& catalog_;
  const absl::string_view name_;
  const MemoryHints hints_;
  std::vector<Group> groups_;
  bool says_no_gpu_ = false;
  v1::Machine machine_;
};

// Whether `part` is a machine even with nothing beside it.
bool DescribesMachine(const NamePart& part, MemoryHints hints) {
  return part.count || part.memory.owner == WrittenMemory::Owner::kHost ||
         part.kind == NamePart::Kind::kNoGpu ||
         (part.kind == NamePart::Kind::kAnyProcessor && hints.host_gib > 0);
}

// For a device's own name. A processor's entry is one computer around it, which
// a hint may replace.
absl::StatusOr<NamedHardware> FindHintedDevice(const Catalog& catalog,
                                               absl::string_view name,
                                               MemoryHints hints) {
  if (hints.device_gib > 0) {
    ASSIGN_OR_RETURN(const int index,
                     FindDeviceOfSize(catalog, name, hints.device_gib));
    return index;
  }
  const absl::StatusOr<int> index = catalog.Find(EntryKind::kHardware, name);
  if (index.ok()) {
    const v1::Hardware& device = catalog.contents().hardware(*index);
    if (hints.host_gib == 0 || !IsProcessor(device) ||
        IsAboutTheSame(hints.host_gib, device.memory_gib())) {
      return *index;
    }
  } else if (hints.host_gib == 0) {
    return index.status();
  }
  const NamePart part = {.text = std::string(name), .name = std::string(name)};
  return MachineAssembler(catalog, name, hints).Assemble({part});
}

// The error for an unknown `name`, with the machines of its series, if any: for
// "g5.3xlarge", those of "g5".
absl::Status UnknownHardware(const Catalog& catalog, absl::string_view name) {
  constexpr size_t kMostListed = 8;
  absl::Status unknown = catalog.Find(EntryKind::kHardware, name).status();
  if (!absl::IsNotFound(unknown)) return unknown;
  const absl::string_view series = name.substr(0, name.find_last_of(".-_") + 1);
  std::vector<absl::string_view> ids;
  for (const v1::Machine& machine : catalog.contents().machines()) {
    const auto in_series = [&](const std::string& alias) {
      return absl::StartsWithIgnoreCase(alias, series);
    };
    if (!series.empty() && ids.size() < kMostListed &&
        absl::c_any_of(machine.aliases(), in_series)) {
      ids.push_back(machine.id());
    }
  }
  if (ids.empty()) return unknown;
  return absl::NotFoundError(absl::StrCat("unknown hardware ", Quoted(name),
                                          "; the nearest are ",
                                          absl::StrJoin(ids, ", ")));
}

}  // namespace

absl::StatusOr<NamedHardware> FindHardware(const Catalog& catalog,
                                           absl::string_view name,
                                           absl::string_view currency,
                                           MemoryHints hints) {
  if (name.size() > kMaxMachineNameBytes)
    return catalog.Find(EntryKind::kHardware, name).status();
  if (!catalog.Candidates(EntryKind::kHardware, name).empty())
    return FindHintedDevice(catalog, name, hints);
  if (!catalog.Candidates(EntryKind::kMachine, name).empty()) {
    ASSIGN_OR_RETURN(const int index, catalog.Find(EntryKind::kMachine, name));
    v1::Machine machine = catalog.contents().machines(index);
    if (currency != "USD") {
      machine.clear_price();
      machine.clear_price_per_hour();
      machine.clear_price_date();
    }
    return machine;
  }
  const std::vector<NamePart> parts = SplitMachineName(catalog, name);
  if (parts.empty() ||
      (parts.size() == 1 && !DescribesMachine(parts.front(), hints))) {
    return UnknownHardware(catalog, name);
  }
  absl::StatusOr<NamedHardware> machine =
      MachineAssembler(catalog, name, hints).Assemble(parts);
  if (!absl::IsNotFound(machine.status())) return machine;
  // What a tool prints after a list of products may have commas of its own.
  absl::Status as_device = catalog.Find(EntryKind::kHardware, name).status();
  if (absl::IsInvalidArgument(as_device)) return as_device;
  return machine;
}

std::vector<std::string> JoinMemoryToHardware(std::vector<std::string> items) {
  std::vector<std::string> names;
  for (std::string& item : items) {
    if (!names.empty() && ReadWrittenMemory(item) &&
        !ReadWrittenMemory(names.back())) {
      absl::StrAppend(&names.back(), ", ", item);
    } else {
      names.push_back(std::move(item));
    }
  }
  return names;
}

absl::StatusOr<int> FindDeviceOfSize(const Catalog& catalog,
                                     absl::string_view name,
                                     double memory_gib) {
  const absl::Span<const int> candidates =
      catalog.Candidates(EntryKind::kHardware, name);
  if (candidates.empty()) return catalog.Find(EntryKind::kHardware, name);
  return SettleByMemory(catalog.contents(), name, candidates, memory_gib);
}

}  // namespace fitmatrix
