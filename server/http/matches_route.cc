#include "server/http/matches_route.h"

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "catalog/machine.h"
#include "server/core/json_writer.h"
#include "server/http/name_matches.h"
#include "server/http/page_address.h"

namespace fitmatrix {
namespace {

std::string JsonText(absl::string_view text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

std::string IdAndNameJson(absl::string_view id, absl::string_view name) {
  return absl::StrCat(R"("id":)", JsonText(id), R"(,"name":)", JsonText(name));
}

std::string PartsJson(const Catalog& catalog, const v1::Machine& parts) {
  std::vector<std::string> devices;
  for (const v1::DeviceGroup& group : parts.devices()) {
    const v1::Hardware& device = HardwareOf(catalog, group);
    devices.push_back(
        absl::StrCat("{", IdAndNameJson(device.id(), device.name()),
                     R"(,"count":)", group.count(), R"(,"unified":)",
                     SharesHostMemory(device) ? "true" : "false", "}"));
  }
  std::string json =
      absl::StrCat(R"({"devices":[)", absl::StrJoin(devices, ","),
                   R"(],"ramGib":)", parts.host().memory_gib());
  if (const std::string& id = parts.host().processor(); !id.empty()) {
    absl::StrAppend(&json, R"(,"processor":{)",
                    IdAndNameJson(id, ProcessorName(catalog, parts.host())),
                    "}");
  }
  return json + "}";
}

std::string MatchJson(const Catalog& catalog, const PageName& entry) {
  std::string json =
      absl::StrCat("{", IdAndNameJson(entry.asked_as(), entry.name),
                   R"(,"note":)", JsonText(entry.note));
  if (entry.kind == EntryKind::kHardware)
    absl::StrAppend(&json, R"(,"parts":)", PartsJson(catalog, entry.parts));
  return json + "}";
}

}  // namespace

HttpResponse MatchesResponse(const Catalog& catalog,
                             const QueryParameters& query) {
  const bool is_model = query.contains("model");
  const auto text = query.find(is_model ? "model" : "hardware");
  if (text == query.end())
    return JsonError(absl::InvalidArgumentError("give model or hardware"));
  const NameMatches found = FindNameMatches(
      catalog, is_model ? EntryKind::kModel : EntryKind::kHardware,
      text->second);
  std::vector<std::string> matches;
  matches.reserve(found.entries.size());
  for (const PageName& entry : found.entries)
    matches.push_back(MatchJson(catalog, entry));
  return {
      .content_type = "application/json",
      .body = absl::StrCat(
          R"({"exact":)", found.match == NameMatch::kFound ? "true" : "false",
          R"(,"problem":)", JsonText(found.problem), R"(,"matches":[)",
          absl::StrJoin(matches, ","), "]}")};
}

}  // namespace fitmatrix
