#include "server/grpc/plan_reactor.h"

#include <utility>

#include "server/core/plan_call.h"
#include "server/grpc/unary_reactor.h"
#include "server/grpc/wire.h"

namespace fitmatrix {
namespace {

class PlanReactor final : public UnaryReactor {
 public:
  PlanReactor(Service* service, const Caller& caller,
              grpc::CallbackServerContext* context, grpc::ByteBuffer* out)
      : UnaryReactor(*service, caller, context, out), call_(service, caller) {}

  void Start(v1::PlanServingRequest request) {
    call_.Start(std::move(request),
                [this](const auto& response) { Answer(response); });
  }

 private:
  void OnCancel() override { call_.Cancel(); }

  PlanCall call_;
};

}  // namespace

grpc::ServerUnaryReactor* StartPlanReactor(Service* service,
                                           grpc::CallbackServerContext* context,
                                           const grpc::ByteBuffer& request,
                                           grpc::ByteBuffer* response) {
  const Caller caller = CallerOf(*context);
  auto* reactor = new PlanReactor(service, caller, context, response);
  v1::PlanServingRequest parsed;
  if (const absl::Status read =
          reactor->Read(request, service->limits().max_request_bytes, &parsed);
      read.ok()) {
    reactor->Start(std::move(parsed));
  } else {
    service->Record(Method::kPlanServing, caller, read);
    reactor->Refuse(read);
  }
  return reactor;
}

}  // namespace fitmatrix
