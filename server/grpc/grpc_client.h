// A blocking client of a fitmatrix server. Its errors are the server's own, or
// say why the server could not be reached.
//
//   const GrpcClientOptions options = {.server = "host:50051"};
//   ASSIGN_OR_RETURN(auto client, GrpcClient::Create(options));
//   ASSIGN_OR_RETURN(auto report, client->Evaluate(request));

#ifndef FITMATRIX_SERVER_GRPC_GRPC_CLIENT_H_
#define FITMATRIX_SERVER_GRPC_GRPC_CLIENT_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct GrpcClientOptions {
  // HOST:PORT. Calls are spread over all the addresses of HOST.
  std::string server;
  // Whether to use TLS. Each of the three paths below implies it.
  bool tls = false;
  // PEM authorities that may sign the server's certificate. Empty: the
  // system's.
  std::string tls_ca;
  // The client's PEM certificate chain and its key, for mutual TLS.
  std::string tls_cert;
  std::string tls_key;
  // The deadline of every call but the streams, which have none.
  absl::Duration timeout = absl::Seconds(60);
  // How often in a row a broken stream is resumed in vain before giving up. The
  // pause doubles from 0.1 s to 3.2 s, so 12 bear an outage of about 25 s.
  int max_retries = 12;
};

// Thread-safe.
class GrpcClient {
 public:
  // Reads the TLS files, but connects only on the first call.
  static absl::StatusOr<std::unique_ptr<GrpcClient>> Create(
      GrpcClientOptions options);
  ~GrpcClient();

  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const;

  absl::StatusOr<v1::PlanServingResponse> PlanServing(
      const v1::PlanServingRequest& request) const;

  // Passes each message to `on_message`, whose error cancels the stream and is
  // returned. A stream that breaks or outlives the server's limit is resumed,
  // with no row missing or repeated, and its columns' dictionaries continued.
  absl::Status EvaluateMatrix(
      const v1::EvaluateMatrixRequest& request,
      absl::FunctionRef<absl::Status(const v1::EvaluateMatrixResponse&)>
          on_message) const;

  // Likewise. One that breaks is continued with the requests that are left.
  absl::Status EvaluateBatch(
      const v1::EvaluateBatchRequest& request,
      absl::FunctionRef<absl::Status(const v1::EvaluateBatchResponse&)>
          on_message) const;

  absl::StatusOr<v1::ListModelsResponse> ListModels(
      const v1::ListModelsRequest& request) const;
  absl::StatusOr<v1::ListHardwareResponse> ListHardware(
      const v1::ListHardwareRequest& request) const;
  absl::StatusOr<v1::ListMachinesResponse> ListMachines(
      const v1::ListMachinesRequest& request) const;
  absl::StatusOr<v1::ListQuantsResponse> ListQuants(
      const v1::ListQuantsRequest& request) const;
  absl::StatusOr<v1::ListWorkloadsResponse> ListWorkloads(
      const v1::ListWorkloadsRequest& request) const;
  absl::StatusOr<v1::ListRuntimesResponse> ListRuntimes(
      const v1::ListRuntimesRequest& request) const;

  absl::StatusOr<v1::GetModelResponse> GetModel(
      const v1::GetModelRequest& request) const;
  absl::StatusOr<v1::GetHardwareResponse> GetHardware(
      const v1::GetHardwareRequest& request) const;
  absl::StatusOr<v1::GetQuantResponse> GetQuant(
      const v1::GetQuantRequest& request) const;
  absl::StatusOr<v1::GetWorkloadResponse> GetWorkload(
      const v1::GetWorkloadRequest& request) const;
  absl::StatusOr<v1::GetRuntimeResponse> GetRuntime(
      const v1::GetRuntimeRequest& request) const;

  absl::StatusOr<v1::DescribeModelResponse> DescribeModel(
      const v1::DescribeModelRequest& request) const;

 private:
  struct Connection;

  explicit GrpcClient(std::unique_ptr<const Connection> connection);

  std::unique_ptr<const Connection> connection_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_GRPC_GRPC_CLIENT_H_
