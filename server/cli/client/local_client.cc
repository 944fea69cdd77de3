#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>

#include "catalog/base/status.h"
#include "engine/batch.h"
#include "engine/engine.h"
#include "server/cli/client/client.h"

namespace fitmatrix {
namespace {

template <typename Response, typename Stream, typename Sink>
absl::Status PullAll(Stream& stream, const Sink& sink) {
  Response message;
  while (!stream.done()) {
    RETURN_IF_ERROR(stream.Next([] { return false; }, &message));
    RETURN_IF_ERROR(sink(message));
  }
  return absl::OkStatus();
}

class LocalClient : public Client {
 public:
  explicit LocalClient(std::shared_ptr<const Catalog> catalog)
      : catalog_(std::move(catalog)), engine_(Engine::Create(catalog_)) {}

  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const override {
    return engine_->Evaluate(request);
  }

  absl::StatusOr<v1::PlanServingResponse> Plan(
      const v1::PlanServingRequest& request) const override {
    ASSIGN_OR_RETURN(const ServingQuestion question,
                     engine_->OpenPlan(request));
    return PlanServing(question, [] { return false; });
  }

  absl::Status EvaluateMatrix(const v1::EvaluateMatrixRequest& request,
                              MessageSink sink) const override {
    // The limits on rows and cost protect a server's other users. Here there
    // are none.
    MatrixLimits limits;
    limits.max_ranked_rows = limits.max_recommended_rows = limits.max_cells;
    limits.max_sweep_cost = std::numeric_limits<int64_t>::max();
    ASSIGN_OR_RETURN(const auto stream, engine_->OpenMatrix(request, limits));
    return PullAll<v1::EvaluateMatrixResponse>(*stream, sink);
  }

  absl::Status EvaluateBatch(v1::EvaluateBatchRequest request,
                             ResultSink sink) const override {
    BatchStream stream(engine_, std::move(request));
    return PullAll<v1::EvaluateBatchResponse>(stream, sink);
  }

  absl::Status List(EntryKind kind, const std::string& query,
                    v1::CatalogFile* found) const override {
    const v1::CatalogFile& all = catalog_->contents();
    for (const int index : catalog_->Search(kind, query)) {
      switch (kind) {
        case EntryKind::kModel:
          *found->add_models() = all.models(index);
          break;
        case EntryKind::kHardware:
          *found->add_hardware() = all.hardware(index);
          break;
        case EntryKind::kMachine:
          *found->add_machines() = all.machines(index);
          break;
        case EntryKind::kQuant:
          *found->add_quants() = all.quants(index);
          break;
        case EntryKind::kWorkload:
          *found->add_workloads() = all.workloads(index);
          break;
        case EntryKind::kRuntime:
          *found->add_runtimes() = all.runtimes(index);
          break;
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Catalog>> DeviceCatalog()
      const override {
    return catalog_;
  }

 private:
  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const Engine> engine_;
};

}  // namespace

std::unique_ptr<Client> NewLocalClient(std::shared_ptr<const Catalog> catalog) {
  return std::make_unique<LocalClient>(std::move(catalog));
}

}  // namespace fitmatrix
