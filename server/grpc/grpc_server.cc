#include "server/grpc/grpc_server.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <limits>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "fitmatrix/v1/catalog_service.grpc.pb.h"
#include "fitmatrix/v1/fit_service.grpc.pb.h"
#include "google/protobuf/stubs/common.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "server/core/address.h"
#include "server/core/log.h"
#include "server/grpc/handlers.h"
#include "server/grpc/heartbeat.h"
#include "server/grpc/tls.h"

namespace fitmatrix {
namespace {

// Binds each of the host's addresses for a moment. gRPC gives no cause when it
// cannot, and is content with one address even if another server has the other.
absl::Status CheckCanListen(const Address& address) {
  const auto failure = [&](absl::string_view cause) {
    return absl::UnavailableError(absl::StrCat(
        "--listen: cannot listen on ", address.ToString(), ": ", cause));
  };
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(address.host.c_str(), absl::StrCat(address.port).c_str(),
                      &hints, &found);
      error != 0) {
    return failure(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found,
                                                             freeaddrinfo);
  bool is_any_bound = false;
  int error = 0;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    const int probe = socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int on = 1;
    const bool is_bound =
        probe >= 0 &&
        setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(probe, one->ai_addr, one->ai_addrlen) == 0;
    error = is_bound ? 0 : errno;
    if (probe >= 0) close(probe);
    if (error == EADDRINUSE) {
      return failure("the port is in use; stop what holds it, or pick another");
    }
    is_any_bound |= is_bound;
  }
  return is_any_bound ? absl::OkStatus()
                      : failure(std::generic_category().message(error));
}

// The largest value means for ever.
int ChannelMilliseconds(int64_t seconds) {
  return static_cast<int>(
      std::min<int64_t>(1000 * seconds, std::numeric_limits<int>::max()));
}

void ApplyLimits(const Limits& limits, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.max_message_bytes));
  // An old connection is told to take its new calls elsewhere. It closes only
  // once the last stream that it could have begun has outlived its own limit.
  constexpr int64_t kSecondsToSpare = 30;
  builder.AddChannelArgument(
      GRPC_ARG_MAX_CONNECTION_AGE_MS,
      ChannelMilliseconds(limits.max_connection_age_seconds));
  builder.AddChannelArgument(
      GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS,
      ChannelMilliseconds(limits.max_stream_seconds + kSecondsToSpare));
  grpc::ResourceQuota quota;
  // Reflection is synchronous, and takes a thread for each open stream.
  quota.SetMaxThreads(64);
  // For requests on their way in, which the budget sees only once they are
  // whole. Near it gRPC reads more slowly, and past it cancels calls.
  quota.Resize(std::max((limits.max_memory_mib << 20) / 2,
                        2 * limits.max_message_bytes));
  builder.SetResourceQuota(quota);
}

void EnableHealthAndReflection() {
  // gRPC serves health without a descriptor, and grpcurl needs one to call it.
  google::protobuf::LinkMessageReflection<
      grpc::health::v1::HealthCheckRequest>();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

}  // namespace

struct GrpcServer::Parts {
  std::unique_ptr<grpc::Service> fit;
  std::unique_ptr<grpc::Service> catalog;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<Heartbeat> heartbeat;
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const GrpcServerOptions& options, Service* service) {
  ASSIGN_OR_RETURN(Address address, ParseAddress("--listen", options.listen));
  ASSIGN_OR_RETURN(const auto credentials, MakeServerCredentials(options));
  RETURN_IF_ERROR(CheckCanListen(address));
  EnableHealthAndReflection();

  auto parts =
      std::make_unique<Parts>(Parts{.fit = MakeFitHandlers(service),
                                    .catalog = MakeCatalogHandlers(service)});
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.ToString(), credentials, &address.port);
  builder.RegisterService(parts->fit.get());
  builder.RegisterService(parts->catalog.get());
  // By default a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Clients ping while they wait for a long sweep.
  builder.AddChannelArgument(
      GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  ApplyLimits(service->limits(), builder);

  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("--listen: gRPC could not start on ", options.listen,
                     "; the log says why"));
  }
  for (const char* name : {v1::FitService::service_full_name(),
                           v1::CatalogService::service_full_name()}) {
    parts->server->GetHealthCheckService()->SetServingStatus(name, true);
  }
  parts->heartbeat = std::make_unique<Heartbeat>(*parts->server);
  return std::unique_ptr<GrpcServer>(
      new GrpcServer(std::move(parts), address.ToString()));
}

GrpcServer::GrpcServer(std::unique_ptr<Parts> parts, std::string address)
    : parts_(std::move(parts)), address_(std::move(address)) {}

GrpcServer::~GrpcServer() {
  parts_->heartbeat.reset();
  parts_->server->Shutdown(std::chrono::system_clock::now() +
                           std::chrono::seconds(1));
}

void GrpcServer::ReportNotServing() {
  parts_->server->GetHealthCheckService()->Shutdown();
}

void CaptureLibraryLogs() {
// Later releases of both libraries log through Abseil instead.
#if GOOGLE_PROTOBUF_VERSION < 4022000
  gpr_set_log_function([](gpr_log_func_args* entry) {
    LogLine("grpc").Add("message", entry->message).Error();
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel, const char*,
                                     int, const std::string& text) {
    LogLine("protobuf").Add("message", text).Error();
  });
#endif
}

}  // namespace fitmatrix
