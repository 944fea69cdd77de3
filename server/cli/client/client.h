// Whoever answers a command's requests: an engine in this process, or a server.
// Commands cannot tell which, so both give the same output.

#ifndef FITMATRIX_SERVER_CLI_CLIENT_CLIENT_H_
#define FITMATRIX_SERVER_CLI_CLIENT_CLIENT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "catalog/catalog.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/flags/flags.h"
#include "server/grpc/grpc_client.h"

namespace fitmatrix {

// Thread-safe.
class Client {
 public:
  using MessageSink =
      absl::FunctionRef<absl::Status(const v1::EvaluateMatrixResponse&)>;
  using ResultSink =
      absl::FunctionRef<absl::Status(const v1::EvaluateBatchResponse&)>;

  virtual ~Client() = default;

  virtual absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const = 0;

  virtual absl::StatusOr<v1::PlanServingResponse> Plan(
      const v1::PlanServingRequest& request) const = 0;

  // An error from `sink` ends the stream, and is returned.
  virtual absl::Status EvaluateMatrix(const v1::EvaluateMatrixRequest& request,
                                      MessageSink sink) const = 0;
  virtual absl::Status EvaluateBatch(v1::EvaluateBatchRequest request,
                                     ResultSink sink) const = 0;

  // Adds to `found` every entry of `kind` that matches `query`.
  virtual absl::Status List(EntryKind kind, const std::string& query,
                            v1::CatalogFile* found) const = 0;

  // Returns a catalog that has the client's devices and machines, to look names
  // up in.
  virtual absl::StatusOr<std::shared_ptr<const Catalog>> DeviceCatalog()
      const = 0;
};

std::unique_ptr<Client> NewLocalClient(std::shared_ptr<const Catalog> catalog);
absl::StatusOr<std::unique_ptr<Client>> NewRemoteClient(
    GrpcClientOptions options);

// The flags that choose a client.
class ClientFlags {
 public:
  void Declare(Flags& flags);
  absl::StatusOr<std::unique_ptr<Client>> Open() const;

 private:
  std::vector<std::string> overlay_dirs_;
  GrpcClientOptions grpc_;
};

void AddCatalogFlag(Flags& flags, std::vector<std::string>* overlay_dirs);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_CLIENT_CLIENT_H_
