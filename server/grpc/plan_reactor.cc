#include "server/grpc/plan_reactor.h"

#include <utility>

#include "server/core/plan_call.h"
#include "server/grpc/wire.h"

namespace fitmatrix {
namespace {

class PlanReactor final : public grpc::ServerUnaryReactor {
 public:
  PlanReactor(Service* service, const Caller& caller)
      : call_(service, caller) {}

  void Start(v1::PlanServingRequest request,
             grpc::CallbackServerContext* context, grpc::ByteBuffer* out) {
    call_.Start(
        std::move(request),
        [=, this](const absl::StatusOr<v1::PlanServingResponse>& response) {
          if (response.ok())
            AddVersionMetadata(response->catalog_version(), *context);
          Finish(ToGrpcStatus(response.ok() ? SerializeMessage(*response, out)
                                            : response.status()));
        });
  }

 private:
  void OnCancel() override { call_.Cancel(); }
  void OnDone() override { delete this; }

  PlanCall call_;
};

}  // namespace

grpc::ServerUnaryReactor* StartPlanReactor(Service* service,
                                           grpc::CallbackServerContext* context,
                                           const grpc::ByteBuffer& request,
                                           grpc::ByteBuffer* response) {
  const Caller caller = CallerOf(*context);
  auto* reactor = new PlanReactor(service, caller);
  v1::PlanServingRequest parsed;
  if (const absl::Status status =
          ParseRequest(request, service->limits().max_request_bytes, &parsed);
      status.ok()) {
    reactor->Start(std::move(parsed), context, response);
  } else {
    service->Record(Method::kPlanServing, caller, status);
    reactor->Finish(ToGrpcStatus(status));
  }
  return reactor;
}

}  // namespace fitmatrix
