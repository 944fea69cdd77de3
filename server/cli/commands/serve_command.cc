#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/core/limits.h"
#include "server/serve.h"

namespace fitmatrix {
namespace {

class ServeCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "serve",
        "Answer over gRPC, and over HTTP if asked. SIGHUP reloads the "
        "catalog; SIGTERM drains and exits.",
        {
            "serve --listen=127.0.0.1:50051 --http_listen=127.0.0.1:8080",
            "serve --listen=0.0.0.0:50051 --tls_cert=server.pem "
            "--tls_key=server.key --catalog=prices",
        },
    };
  }

  void Declare(Flags& flags) override {
    ServiceOptions& service = options_.service;
    flags.Add("--listen", "HOST:PORT", "For gRPC. Port 0 picks a free one.",
              &options_.listen);
    flags.Add("--http_listen", "HOST:PORT",
              "For the pages, JSON, metrics and health. Default: off.",
              &options_.http_listen);
    AddCatalogFlag(flags, &service.catalog);
    flags.Add("--threads", "N",
              "The threads that one sweep uses. Default: one for each core, "
              "within the CPU quota.",
              &service.threads);
    flags.Add("--sweep_niceness", "N",
              "How far sweeps yield the processor, from 0 to 19.",
              &service.sweep_niceness);
    flags.Add("--drain_seconds", "N",
              "How long open streams may go on after SIGTERM.",
              &options_.drain_seconds);
    flags.AddSwitch("--log_calls",
                    "Log a line for each call, unless --log_calls=false.",
                    &service.log_calls);

    flags.StartSection("TLS, for gRPC");
    flags.Add("--tls_cert", "FILE", "A PEM certificate chain.",
              &options_.tls_cert);
    flags.Add("--tls_key", "FILE", "Its PEM key.", &options_.tls_key);
    flags.Add("--tls_client_ca", "FILE",
              "PEM authorities, one of which must have signed each client's "
              "certificate.",
              &options_.tls_client_ca);

    flags.StartSection("Limits");
    for (const LimitDescription& limit : DescribeLimits()) {
      flags.Add(absl::StrCat("--", limit.name), "N",
                absl::StrCat(limit.help, "."), &(service.limits.*limit.field));
    }
  }

  absl::Status Run(const Console& /*console*/) override {
    return Serve(options_);
  }

 private:
  ServeOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewServeCommand() {
  return std::make_unique<ServeCommand>();
}

}  // namespace fitmatrix
