#include "server/grpc/grpc_server.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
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
#include "server/port/listening_port.h"

namespace fitmatrix {
namespace {

absl::StatusOr<std::unique_ptr<ListeningPort>> OpenGrpcPort(
    const Address& address) {
  // To gRPC's servers, every address means those of IPv6 too.
  if (address.host == "0.0.0.0") {
    if (auto both = ListeningPort::Open({"::", address.port}); both.ok())
      return both;
  }
  auto port = ListeningPort::Open(address);
  if (port.ok()) return port;
  return InField("--listen", port.status());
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
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<ListeningPort> port;
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const GrpcServerOptions& options, Service* service) {
  ASSIGN_OR_RETURN(Address address, ParseAddress("--listen", options.listen));
  ASSIGN_OR_RETURN(const auto credentials, MakeServerCredentials(options));
  ASSIGN_OR_RETURN(auto port, OpenGrpcPort(address));
  address.port = port->number();
  EnableHealthAndReflection();

  auto parts =
      std::make_unique<Parts>(Parts{.fit = MakeFitHandlers(service),
                                    .catalog = MakeCatalogHandlers(service)});
  grpc::ServerBuilder builder;
  parts->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      credentials);
  builder.RegisterService(parts->fit.get());
  builder.RegisterService(parts->catalog.get());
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
  // A new descriptor is the lowest that is free, so it tells how many are open.
  // The last few are left for health over HTTP, and for reloading.
  const int64_t ceiling =
      std::min(service->limits().max_connections, DescriptorLimit() / 4 * 3);
  parts->port = std::move(port);
  parts->port->Start([ceiling, acceptor = parts->acceptor.get()](int socket) {
    if (socket >= ceiling) {
      close(socket);
      return;
    }
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters
        connection = {.fd = socket};
    acceptor->HandleNewConnection(&connection);
  });
  return std::unique_ptr<GrpcServer>(
      new GrpcServer(std::move(parts), address.ToString()));
}

GrpcServer::GrpcServer(std::unique_ptr<Parts> parts, std::string address)
    : parts_(std::move(parts)), address_(std::move(address)) {}

GrpcServer::~GrpcServer() {
  parts_->port.reset();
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
