#include "server/http/page_address.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "catalog/base/format.h"
#include "catalog/machine.h"
#include "catalog/machine_names.h"
#include "catalog/named_quant.h"

namespace fitmatrix {
namespace {

constexpr absl::string_view kPairSeparator = "-on-";
// Each reading costs two searches of the catalog.
constexpr size_t kMaxPairReadings = 8;

int PairLikelihood(const PagePair& pair) {
  return static_cast<int>(pair.model.match) +
         static_cast<int>(pair.hardware.match);
}

std::string PercentEncoded(absl::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || absl::StrContains("-._~", c)) {
      encoded += c;
    } else {
      absl::StrAppend(&encoded, "%",
                      absl::Hex(static_cast<uint8_t>(c), absl::kZeroPad2));
    }
  }
  return encoded;
}

std::string PageLink(absl::string_view path, const QueryParameters& query) {
  std::string link(path);
  for (const auto& [name, value] : query) {
    absl::StrAppend(&link, link.size() == path.size() ? "?" : "&",
                    PercentEncoded(name), "=", PercentEncoded(value));
  }
  return link;
}

// Names resolve in any case but the separator is lower-case, so a name's own
// "-on-" is written "-ON-".
std::string PathName(absl::string_view name) {
  std::vector<absl::string_view> words = absl::StrSplit(name, '-');
  std::replace(words.begin(), words.end(), absl::string_view("on"),
               absl::string_view("ON"));
  return PercentEncoded(absl::StrJoin(words, "-"));
}

template <typename Entry>
PageName EntryPageName(EntryKind kind, const Entry& entry,
                       const std::string& size) {
  const std::string year = entry.release_date().substr(0, 4);
  return {.kind = kind,
          .match = NameMatch::kFound,
          .id = entry.id(),
          .name = entry.name(),
          .note = year.empty() ? size : absl::StrCat(size, " · ", year)};
}

PageName ModelPageName(const v1::Model& model) {
  return EntryPageName(
      EntryKind::kModel, model,
      absl::StrCat(ParametersText(model.parameter_count()), " parameters"));
}

PageName DevicePageName(const v1::Hardware& device) {
  PageName name = EntryPageName(
      EntryKind::kHardware, device,
      absl::StrCat(device.memory_gib(), " GiB, ",
                   FigureText(device.bandwidth_gb_per_second()), " GB/s"));
  if (IsProcessor(device)) {
    name.parts.mutable_host()->set_processor(device.id());
    name.parts.mutable_host()->set_memory_gib(device.memory_gib());
  } else {
    AddDevices(device.id(), 1, name.parts);
  }
  return name;
}

PageName MachinePageName(const Catalog& catalog, const v1::Machine& machine) {
  double gib = 0;
  for (const v1::DeviceGroup& group : machine.devices())
    gib += group.count() * HardwareOf(catalog, group).memory_gib();
  // A name that was made from parts has the processor as it was typed.
  const std::string name = absl::StrReplaceAll(
      machine.name(),
      {{absl::StrCat(machine.host().processor(), " + "),
        absl::StrCat(ProcessorName(catalog, machine.host()), " + ")}});
  return {.kind = EntryKind::kHardware,
          .match = NameMatch::kFound,
          .id = machine.id(),
          .name = name,
          .note = gib > 0 ? absl::StrCat(gib, " GiB of GPU memory")
                          : "The processor runs the model",
          .parts = machine};
}

}  // namespace

PageName PageNameAt(const Catalog& catalog, EntryKind kind, int index) {
  return kind == EntryKind::kModel
             ? ModelPageName(catalog.contents().models(index))
             : DevicePageName(catalog.contents().hardware(index));
}

PageName FindPageName(const Catalog& catalog, EntryKind kind,
                      absl::string_view text) {
  PageName given = {kind, NameMatch::kUnknown, std::string(text),
                    std::string(text)};
  if (text.empty() || text.size() > kMaxPageNameBytes) return given;
  const absl::StatusOr<int> index = catalog.Find(kind, text);
  if (index.ok()) {
    PageName found = PageNameAt(catalog, kind, *index);
    if (kind != EntryKind::kModel) return found;
    const v1::Model& model = catalog.contents().models(*index);
    if (QuantInName(catalog, model, text) ||
        FormatInName(model, text) != v1::WEIGHT_FORMAT_UNSPECIFIED) {
      found.name_with_quant = std::string(text);
      found.note = absl::StrCat(text, " · ", found.note);
    }
    return found;
  }
  if (absl::IsInvalidArgument(index.status()))
    given.match = NameMatch::kAmbiguous;
  if (kind != EntryKind::kHardware || given.match != NameMatch::kUnknown)
    return given;
  const absl::StatusOr<NamedHardware> named = FindHardware(catalog, text);
  if (!named.ok()) return given;
  if (const int* device = std::get_if<int>(&*named))
    return PageNameAt(catalog, kind, *device);
  return MachinePageName(catalog, std::get<v1::Machine>(*named));
}

std::string ProcessorName(const Catalog& catalog, const v1::Host& host) {
  const absl::Span<const int> known =
      catalog.Candidates(EntryKind::kHardware, host.processor());
  if (known.empty()) return host.processor();
  // An entry's name ends with its memory, which the host's replaces.
  const v1::Hardware& entry = catalog.contents().hardware(known.front());
  return std::string(absl::StripSuffix(
      entry.name(), absl::StrCat(", ", entry.memory_gib(), "GB")));
}

std::vector<PagePair> PairReadings(const Catalog& catalog,
                                   absl::string_view pair) {
  std::vector<PagePair> readings;
  for (size_t at = pair.find(kPairSeparator);
       at != absl::string_view::npos && readings.size() < kMaxPairReadings;
       at = pair.find(kPairSeparator, at + 1)) {
    readings.push_back(
        {FindPageName(catalog, EntryKind::kModel, pair.substr(0, at)),
         FindPageName(catalog, EntryKind::kHardware,
                      pair.substr(at + kPairSeparator.size()))});
  }
  std::sort(readings.begin(), readings.end(),
            [](const PagePair& a, const PagePair& b) {
              return PairLikelihood(a) > PairLikelihood(b);
            });
  return readings;
}

std::string PairLink(PageKind kind, absl::string_view model,
                     absl::string_view hardware, const QueryParameters& query) {
  return PageLink(
      absl::StrCat(kind == PageKind::kCard ? "/embed/" : "/can-run/",
                   PathName(model), kPairSeparator, PathName(hardware)),
      query);
}

std::string ListLink(const PageName& entry, QueryParameters query) {
  const char* name = entry.kind == EntryKind::kModel ? "model" : "hardware";
  query.erase(name);
  query.emplace(name, entry.id);
  return PageLink("/", query);
}

std::string ServingLink(const PageName& model, QueryParameters query) {
  query.erase("model");
  query.emplace("model", model.asked_as());
  return PageLink("/serve", query);
}

}  // namespace fitmatrix
