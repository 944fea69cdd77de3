#include "server/serve.h"

#include <pthread.h>

#include <csignal>
#include <memory>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "catalog/base/status.h"
#include "server/core/address.h"
#include "server/core/log.h"
#include "server/grpc/grpc_server.h"
#include "server/http/http_server.h"
#include "server/port/listening_port.h"

namespace fitmatrix {
namespace {

// Threads inherit the mask, so from here on these arrive only through
// sigwait().
sigset_t BlockControlSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM})
    sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Returns null if `address` is empty.
absl::StatusOr<std::unique_ptr<HttpServer>> StartHttpIfAsked(
    const std::string& address, Service& service) {
  if (address.empty()) return nullptr;
  ASSIGN_OR_RETURN(const Address parsed,
                   ParseAddress("--http_listen", address));
  auto http = HttpServer::Start(parsed, service);
  if (http.ok()) return http;
  return absl::Status(http.status().code(),
                      absl::StrCat("--http_listen: ", http.status().message()));
}

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  if (options.drain_seconds < 0) {
    return absl::InvalidArgumentError("--drain_seconds must not be negative");
  }
  const sigset_t signals = BlockControlSignals();
  // The reader of the log going away is no reason to stop serving.
  std::signal(SIGPIPE, SIG_IGN);
  CaptureLibraryLogs();
  // Nor is one that has stopped reading a reason not to exit.
  const absl::Cleanup flush = [] { FlushLog(absl::Seconds(1)); };
  RaiseDescriptorLimit();

  ASSIGN_OR_RETURN(const auto service, Service::Create(options.service));
  ASSIGN_OR_RETURN(auto grpc,
                   GrpcServer::Start({.listen = options.listen,
                                      .tls_cert = options.tls_cert,
                                      .tls_key = options.tls_key,
                                      .tls_client_ca = options.tls_client_ca},
                                     service.get()));
  ASSIGN_OR_RETURN(auto http, StartHttpIfAsked(options.http_listen, *service));
  LogLine("listening")
      .Add("grpc", grpc->address())
      .Add("http", http == nullptr ? "" : http->address())
      .Add("catalog_version", service->engine()->catalog().version())
      .Add("threads", service->thread_count())
      .Add("max_memory_mib", service->limits().max_memory_mib)
      .Info();

  int signal = 0;
  while (sigwait(&signals, &signal) == 0 && signal == SIGHUP) {
    service->Reload().IgnoreError();  // It has logged the cause.
  }

  // The ports stay open through the drain, so that probes can see it.
  grpc->ReportNotServing();
  service->Drain(absl::Seconds(options.drain_seconds));
  grpc.reset();
  http.reset();
  LogLine("stopped").Info();
  return absl::OkStatus();
}

}  // namespace fitmatrix
