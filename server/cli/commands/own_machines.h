// The user's own machines: the one that this runs on, and those in files.

#ifndef FITMATRIX_SERVER_CLI_COMMANDS_OWN_MACHINES_H_
#define FITMATRIX_SERVER_CLI_COMMANDS_OWN_MACHINES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "catalog/fleet.h"
#include "fitmatrix/v1/machine.pb.h"
#include "server/cli/client/client.h"
#include "server/cli/flags/flags.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

// Each looks devices up in `client`'s catalog, and notes on `console` what it
// left out or assumed.

absl::StatusOr<v1::Machine> DetectThisMachine(const Client& client,
                                              const Console& console);

// Sets `request`'s hardware from `text`, in any of kHardwareSpellings.
absl::Status SetTypedHardware(const std::string& text, const Client& client,
                              const Console& console,
                              v1::EvaluateRequest* request);

// Appends the machines of the fleet file at `path`, whose prices are in
// `buyer`'s currency.
absl::Status ReadFleetFile(
    const std::string& path, FleetNaming naming, const v1::Buyer& buyer,
    const Client& client, const Console& console,
    google::protobuf::RepeatedPtrField<v1::Machine>* machines);

// The flags that fill in a request's buyer.
class BuyerFlags {
 public:
  // `buyer` must outlive this.
  void Declare(Flags& flags, v1::Buyer* buyer);

  // Reads the file of candidates, if one was given.
  absl::Status Finish(const Client& client, const Console& console) const;

 private:
  v1::Buyer* buyer_ = nullptr;
  std::string candidates_path_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_COMMANDS_OWN_MACHINES_H_
