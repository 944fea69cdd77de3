#include "server/cli/client/client.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "catalog/base/status.h"
#include "catalog/load.h"

namespace fitmatrix {

void AddCatalogFlag(Flags& flags, std::vector<std::string>* overlay_dirs) {
  flags.Add("--catalog", "DIR",
            "Your own models, hardware and prices, laid over the built-in "
            "catalog. It may be given several times.",
            overlay_dirs);
}

void ClientFlags::Declare(Flags& flags) {
  flags.StartSection("Who answers");
  AddCatalogFlag(flags, &overlay_dirs_);
  flags.Add("--server", "HOST:PORT",
            "Ask this server, instead of working it out here.", &grpc_.server);
  flags.AddSwitch("--tls", "Use TLS. Each of the next three implies it.",
                  &grpc_.tls);
  flags.Add("--tls_ca", "FILE",
            "PEM authorities to trust, instead of the system's.",
            &grpc_.tls_ca);
  flags.Add("--tls_cert", "FILE", "A PEM certificate chain, for mutual TLS.",
            &grpc_.tls_cert);
  flags.Add("--tls_key", "FILE", "Its PEM key.", &grpc_.tls_key);
  flags.Add("--timeout", "TIME",
            "The deadline of each call but a matrix or a batch.",
            &grpc_.timeout);
  flags.Add("--max_retries", "N",
            "Failed tries in a row to resume a broken matrix or batch.",
            &grpc_.max_retries);
}

absl::StatusOr<std::unique_ptr<Client>> ClientFlags::Open() const {
  if (!grpc_.server.empty()) {
    if (overlay_dirs_.empty()) return NewRemoteClient(grpc_);
    return absl::InvalidArgumentError(
        "--catalog does not go with --server, which answers from its own "
        "catalog; give it to `fitmatrix serve`");
  }
  if (grpc_.tls || !grpc_.tls_ca.empty() || !grpc_.tls_cert.empty() ||
      !grpc_.tls_key.empty()) {
    return absl::InvalidArgumentError("the --tls flags need --server");
  }
  ASSIGN_OR_RETURN(auto catalog, LoadCatalog(overlay_dirs_));
  return NewLocalClient(std::move(catalog));
}

}  // namespace fitmatrix
