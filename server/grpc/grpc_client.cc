#include "server/grpc/grpc_client.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "catalog/base/status.h"
#include "engine/sweep/columns/column_joiner.h"
#include "fitmatrix/v1/catalog_service.grpc.pb.h"
#include "fitmatrix/v1/fit_service.grpc.pb.h"
#include "google/protobuf/arena.h"
#include "grpcpp/grpcpp.h"
#include "server/core/address.h"
#include "server/grpc/tls.h"

namespace fitmatrix {
namespace {

// Until a stream has begun, the likeliest fault is a wrong address, which
// should not take long to report.
constexpr int kMaxRetriesBeforeFirstMessage = 2;

grpc::ChannelArguments ClientChannelArguments(const Address& server) {
  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetMaxReceiveMessageSize(64 << 20);
  // gRPC's own pauses between connections grow to two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2'000);
  // A stream has no deadline, so pings are what notices a host that vanished.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (server.IsLoopback()) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

// The ways in which a lost connection, a proxy or a server's limits end a
// stream.
bool IsWorthResuming(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
         absl::IsCancelled(status) || absl::IsInternal(status) ||
         absl::IsUnknown(status);
}

// The jitter keeps the clients of a dead replica from coming back all at once.
absl::Duration PauseBeforeRetry(int retry_count) {
  absl::BitGen random;
  return absl::Milliseconds(100 << std::min(retry_count, 5)) *
         absl::Uniform(random, 0.8, 1.2);
}

// Holds one message at a time. On the heap, parsing spends as long allocating
// and freeing a message's parts as reading them.
class MessageArena {
 public:
  // Returns an empty message, in place of the last.
  template <typename Message>
  Message* Next() {
    arena_.Reset();
    return google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  static constexpr size_t kBlockBytes = 1 << 20;  // A message of rows.

  // Unlike its further blocks, the arena keeps this one when it is reset.
  std::vector<char> first_block_ = std::vector<char>(kBlockBytes);
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
};

}  // namespace

struct GrpcClient::Connection {
  absl::Status ToStatus(const grpc::Status& status) const {
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    const std::string& message = status.error_message();
    if (code == absl::StatusCode::kUnavailable) {
      return absl::UnavailableError(
          absl::StrCat(options.server, " is unavailable: ", message));
    }
    // The one limit that gRPC enforces itself, in its own words.
    if (absl::StartsWith(message, "Received message larger than max")) {
      return {code, absl::StrCat("max_message_bytes: ", message)};
    }
    return {code, message};
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(
      Stub& stub,
      grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                   Response*),
      const Request& request) const {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + options.timeout));
    Response response;
    RETURN_IF_ERROR(ToStatus((stub.*method)(&context, request, &response)));
    return response;
  }

  // Reads the stream that `open` starts, and starts another whenever one breaks
  // before `is_whole`. `take` may change the message; its error ends the call.
  template <typename Response, typename Open, typename Take>
  absl::Status ReadStream(const Open& open, const Take& take,
                          const bool& is_whole) const {
    MessageArena arena;
    bool has_begun = false;
    for (int retry_count = 0;; ++retry_count) {
      grpc::ClientContext context;
      const auto reader = open(&context);
      for (auto* message = arena.Next<Response>(); reader->Read(message);
           message = arena.Next<Response>()) {
        if (absl::Status stop = take(*message); !stop.ok()) {
          context.TryCancel();
          reader->Finish();
          return stop;
        }
        has_begun = true;
        retry_count = 0;
      }
      absl::Status status = ToStatus(reader->Finish());
      if (is_whole) return absl::OkStatus();
      if (status.ok()) status = absl::InternalError("the stream ended early");
      const bool should_retry =
          retry_count < options.max_retries &&
          (has_begun ? IsWorthResuming(status)
                     : absl::IsUnavailable(status) &&
                           retry_count < kMaxRetriesBeforeFirstMessage);
      if (!should_retry) return status;
      absl::SleepFor(PauseBeforeRetry(retry_count));
    }
  }

  GrpcClientOptions options;
  std::unique_ptr<v1::FitService::Stub> fit;
  std::unique_ptr<v1::CatalogService::Stub> catalog;
};

absl::StatusOr<std::unique_ptr<GrpcClient>> GrpcClient::Create(
    GrpcClientOptions options) {
  ASSIGN_OR_RETURN(const Address server,
                   ParseAddress("--server", options.server));
  ASSIGN_OR_RETURN(const auto credentials, MakeChannelCredentials(options));
  const std::shared_ptr<grpc::Channel> channel =
      grpc::CreateCustomChannel("dns:///" + server.ToString(), credentials,
                                ClientChannelArguments(server));
  return std::unique_ptr<GrpcClient>(
      new GrpcClient(std::make_unique<Connection>(
          Connection{.options = std::move(options),
                     .fit = v1::FitService::NewStub(channel),
                     .catalog = v1::CatalogService::NewStub(channel)})));
}

GrpcClient::GrpcClient(std::unique_ptr<const Connection> connection)
    : connection_(std::move(connection)) {}

GrpcClient::~GrpcClient() = default;

absl::Status GrpcClient::EvaluateMatrix(
    const v1::EvaluateMatrixRequest& request,
    absl::FunctionRef<absl::Status(const v1::EvaluateMatrixResponse&)>
        on_message) const {
  v1::EvaluateMatrixRequest rest = request;
  ColumnJoiner joiner;
  bool is_whole = false;
  return connection_->ReadStream<v1::EvaluateMatrixResponse>(
      [&](grpc::ClientContext* context) {
        joiner.StartPart();
        return connection_->fit->EvaluateMatrix(context, rest);
      },
      [&](v1::EvaluateMatrixResponse& message) {
        joiner.Renumber(&message);
        if (!message.resume_token().empty())
          rest.set_resume_token(message.resume_token());
        is_whole = message.has_summary();
        return on_message(message);
      },
      is_whole);
}

absl::Status GrpcClient::EvaluateBatch(
    const v1::EvaluateBatchRequest& request,
    absl::FunctionRef<absl::Status(const v1::EvaluateBatchResponse&)>
        on_message) const {
  int answered_count = 0;
  bool is_whole = false;
  return connection_->ReadStream<v1::EvaluateBatchResponse>(
      [&](grpc::ClientContext* context) {
        if (answered_count == 0)
          return connection_->fit->EvaluateBatch(context, request);
        v1::EvaluateBatchRequest rest = request;
        rest.mutable_requests()->DeleteSubrange(0, answered_count);
        return connection_->fit->EvaluateBatch(context, rest);
      },
      [&](v1::EvaluateBatchResponse& message) {
        if (message.results_size() > request.requests_size() - answered_count)
          return absl::DataLossError("the server sent too many results");
        for (auto& result : *message.mutable_results())
          result.set_index(answered_count++);
        is_whole = answered_count == request.requests_size();
        return on_message(message);
      },
      is_whole);
}

absl::StatusOr<v1::EvaluateResponse> GrpcClient::Evaluate(
    const v1::EvaluateRequest& request) const {
  return connection_->Call(*connection_->fit, &v1::FitService::Stub::Evaluate,
                           request);
}

absl::StatusOr<v1::PlanServingResponse> GrpcClient::PlanServing(
    const v1::PlanServingRequest& request) const {
  return connection_->Call(*connection_->fit,
                           &v1::FitService::Stub::PlanServing, request);
}

absl::StatusOr<v1::ListModelsResponse> GrpcClient::ListModels(
    const v1::ListModelsRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListModels, request);
}

absl::StatusOr<v1::GetModelResponse> GrpcClient::GetModel(
    const v1::GetModelRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::GetModel, request);
}

absl::StatusOr<v1::ListHardwareResponse> GrpcClient::ListHardware(
    const v1::ListHardwareRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListHardware, request);
}

absl::StatusOr<v1::ListMachinesResponse> GrpcClient::ListMachines(
    const v1::ListMachinesRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListMachines, request);
}

absl::StatusOr<v1::GetHardwareResponse> GrpcClient::GetHardware(
    const v1::GetHardwareRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::GetHardware, request);
}

absl::StatusOr<v1::ListQuantsResponse> GrpcClient::ListQuants(
    const v1::ListQuantsRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListQuants, request);
}

absl::StatusOr<v1::GetQuantResponse> GrpcClient::GetQuant(
    const v1::GetQuantRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::GetQuant, request);
}

absl::StatusOr<v1::ListWorkloadsResponse> GrpcClient::ListWorkloads(
    const v1::ListWorkloadsRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListWorkloads, request);
}

absl::StatusOr<v1::GetWorkloadResponse> GrpcClient::GetWorkload(
    const v1::GetWorkloadRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::GetWorkload, request);
}

absl::StatusOr<v1::ListRuntimesResponse> GrpcClient::ListRuntimes(
    const v1::ListRuntimesRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::ListRuntimes, request);
}

absl::StatusOr<v1::GetRuntimeResponse> GrpcClient::GetRuntime(
    const v1::GetRuntimeRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::GetRuntime, request);
}

absl::StatusOr<v1::DescribeModelResponse> GrpcClient::DescribeModel(
    const v1::DescribeModelRequest& request) const {
  return connection_->Call(*connection_->catalog,
                           &v1::CatalogService::Stub::DescribeModel, request);
}

}  // namespace fitmatrix
