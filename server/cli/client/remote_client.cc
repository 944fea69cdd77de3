#include <memory>
#include <string>
#include <utility>

#include "catalog/base/status.h"
#include "catalog/index_of_id.h"
#include "catalog/load.h"
#include "server/cli/client/client.h"

namespace fitmatrix {
namespace {

class RemoteClient : public Client {
 public:
  explicit RemoteClient(std::unique_ptr<GrpcClient> grpc)
      : grpc_(std::move(grpc)) {}

  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const override {
    return grpc_->Evaluate(request);
  }

  absl::StatusOr<v1::PlanServingResponse> Plan(
      const v1::PlanServingRequest& request) const override {
    return grpc_->PlanServing(request);
  }

  absl::Status EvaluateMatrix(const v1::EvaluateMatrixRequest& request,
                              MessageSink sink) const override {
    return grpc_->EvaluateMatrix(request, sink);
  }

  absl::Status EvaluateBatch(v1::EvaluateBatchRequest request,
                             ResultSink sink) const override {
    return grpc_->EvaluateBatch(request, sink);
  }

  absl::Status List(EntryKind kind, const std::string& query,
                    v1::CatalogFile* found) const override {
    switch (kind) {
      case EntryKind::kModel:
        return ListPages(&GrpcClient::ListModels,
                         &v1::ListModelsResponse::models, query,
                         found->mutable_models());
      case EntryKind::kHardware:
        return ListPages(&GrpcClient::ListHardware,
                         &v1::ListHardwareResponse::hardware, query,
                         found->mutable_hardware());
      case EntryKind::kMachine: {
        const absl::Status listed = ListPages(
            &GrpcClient::ListMachines, &v1::ListMachinesResponse::machines,
            query, found->mutable_machines());
        // A server from before there were machines has none.
        return absl::IsUnimplemented(listed) ? absl::OkStatus() : listed;
      }
      case EntryKind::kQuant:
        return ListPages(&GrpcClient::ListQuants,
                         &v1::ListQuantsResponse::quants, query,
                         found->mutable_quants());
      case EntryKind::kWorkload:
        return ListPages(&GrpcClient::ListWorkloads,
                         &v1::ListWorkloadsResponse::workloads, query,
                         found->mutable_workloads());
      case EntryKind::kRuntime:
        return ListPages(&GrpcClient::ListRuntimes,
                         &v1::ListRuntimesResponse::runtimes, query,
                         found->mutable_runtimes());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Catalog>> DeviceCatalog()
      const override {
    ASSIGN_OR_RETURN(const auto built_in, LoadCatalog());
    v1::CatalogFile contents = built_in->contents();
    contents.clear_hardware();
    contents.clear_machines();
    RETURN_IF_ERROR(List(EntryKind::kHardware, "", &contents));
    RETURN_IF_ERROR(List(EntryKind::kMachine, "", &contents));
    // A server does not list its architectures. Nothing is estimated from this
    // catalog, so any entry can stand in for one that only the server has.
    for (const v1::Hardware& device : contents.hardware()) {
      if (device.architecture().empty() ||
          IndexOfId(contents.architectures(), device.architecture()) !=
              kNoIndex) {
        continue;
      }
      v1::Architecture& stand_in = *contents.add_architectures();
      stand_in = contents.architectures(0);
      stand_in.set_id(device.architecture());
    }
    return Catalog::Create(std::move(contents));
  }

 private:
  template <typename Request, typename Response, typename Entries>
  absl::Status ListPages(
      absl::StatusOr<Response> (GrpcClient::*list)(const Request&) const,
      const Entries& (Response::*entries)() const, const std::string& query,
      Entries* found) const {
    Request request;
    request.set_query(query);
    do {
      ASSIGN_OR_RETURN(const Response page, ((*grpc_).*list)(request));
      found->MergeFrom((page.*entries)());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  std::unique_ptr<GrpcClient> grpc_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> NewRemoteClient(
    GrpcClientOptions options) {
  ASSIGN_OR_RETURN(auto grpc, GrpcClient::Create(std::move(options)));
  return std::make_unique<RemoteClient>(std::move(grpc));
}

}  // namespace fitmatrix
