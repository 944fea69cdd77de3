#include "server/cli/commands/own_machines.h"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/currency.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/fleet.h"
#include "server/cli/commands/described_entries.h"
#include "server/cli/detect/detect.h"
#include "server/cli/flags/request_flags.h"

namespace fitmatrix {

absl::StatusOr<v1::Machine> DetectThisMachine(const Client& client,
                                              const Console& console) {
  ASSIGN_OR_RETURN(const auto catalog, client.DeviceCatalog());
  std::vector<std::string> notes;
  absl::StatusOr<v1::Machine> machine =
      DetectMachine(*catalog, ReadMachine(), notes);
  for (const std::string& note : notes) console.Note(note);
  return machine;
}

absl::Status SetTypedHardware(const std::string& text, const Client& client,
                              const Console& console,
                              v1::EvaluateRequest* request) {
  ASSIGN_OR_RETURN(const TypedHardware typed, ParseHardware(text));
  if (const auto* name = std::get_if<std::string>(&typed)) {
    request->set_hardware(*name);
  } else if (const auto* device = std::get_if<v1::Hardware>(&typed)) {
    *request->mutable_custom_hardware() = *device;
  } else if (const auto* machine = std::get_if<v1::Machine>(&typed)) {
    *request->mutable_machine() = *machine;
  } else {
    ASSIGN_OR_RETURN(*request->mutable_machine(),
                     DetectThisMachine(client, console));
  }
  return absl::OkStatus();
}

absl::Status ReadFleetFile(
    const std::string& path, FleetNaming naming, const v1::Buyer& buyer,
    const Client& client, const Console& console,
    google::protobuf::RepeatedPtrField<v1::Machine>* machines) {
  const absl::StatusOr<std::string> currency = CurrencyCode(buyer.currency());
  RETURN_IF_ERROR(InField("--currency", currency.status()));
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  ASSIGN_OR_RETURN(const auto catalog, client.DeviceCatalog());
  std::vector<std::string> notes;
  absl::StatusOr<std::vector<v1::Machine>> fleet =
      ParseFleet(*catalog, text, &notes, *currency, naming);
  for (const std::string& note : notes)
    console.Note(absl::StrCat(path, ": ", note));
  RETURN_IF_ERROR(InField(path, fleet.status()));
  for (v1::Machine& machine : *fleet) machines->Add(std::move(machine));
  return absl::OkStatus();
}

void BuyerFlags::Declare(Flags& flags, v1::Buyer* buyer) {
  buyer_ = buyer;
  AddMessageFlags(flags, "Who is paying", buyer);
  flags.Add("--candidates", "FILE",
            "Offers that upgrades must come from, in the format of a fleet.",
            &candidates_path_);
}

absl::Status BuyerFlags::Finish(const Client& client,
                                const Console& console) const {
  if (candidates_path_.empty()) return absl::OkStatus();
  return ReadFleetFile(candidates_path_, FleetNaming::kByParts, *buyer_, client,
                       console, buyer_->mutable_candidates());
}

}  // namespace fitmatrix
