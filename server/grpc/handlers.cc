// Every method takes and returns bytes. That lets a request's size be checked
// before it is parsed, a malformed one be answered and logged like any other,
// and a batch of rows be serialized on the scheduler's threads.

#include "server/grpc/handlers.h"

#include <memory>
#include <utility>

#include "catalog/base/status.h"
#include "fitmatrix/v1/catalog_service.grpc.pb.h"
#include "fitmatrix/v1/fit_service.grpc.pb.h"
#include "server/core/catalog_queries.h"
#include "server/core/scheduler.h"
#include "server/grpc/plan_reactor.h"
#include "server/grpc/stream_reactor.h"
#include "server/grpc/unary_reactor.h"
#include "server/grpc/wire.h"

namespace fitmatrix {
namespace {

using Bytes = grpc::ByteBuffer;
using CallContext = grpc::CallbackServerContext;

// Applies each of the generated `Wrappers` to `Base`.
template <typename Base, template <typename> class... Wrappers>
struct Wrapped : Base {};
template <typename Base, template <typename> class First,
          template <typename> class... Rest>
struct Wrapped<Base, First, Rest...> : Wrapped<First<Base>, Rest...> {};

class FitHandlers final
    : public Wrapped<v1::FitService::Service,
                     v1::FitService::WithRawCallbackMethod_Evaluate,
                     v1::FitService::WithRawCallbackMethod_EvaluateMatrix,
                     v1::FitService::WithRawCallbackMethod_EvaluateBatch,
                     v1::FitService::WithRawCallbackMethod_PlanServing> {
 public:
  explicit FitHandlers(fitmatrix::Service* service) : service_(*service) {}

 private:
  grpc::ServerUnaryReactor* Evaluate(CallContext* context, const Bytes* in,
                                     Bytes* out) override {
    const Caller caller = CallerOf(*context);
    auto* const reactor = new UnaryReactor(service_, caller, context, out);
    v1::EvaluateRequest request;
    if (const absl::Status read =
            reactor->Read(*in, service_.limits().max_request_bytes, &request);
        !read.ok()) {
      service_.Record(Method::kEvaluate, caller, read);
      reactor->Refuse(read);
      return reactor;
    }
    reactor->Answer(service_.Evaluate(request, caller));
    return reactor;
  }

  grpc::ServerWriteReactor<Bytes>* EvaluateMatrix(CallContext* context,
                                                  const Bytes* in) override {
    return StartMatrixReactor(&service_, context, *in);
  }

  grpc::ServerWriteReactor<Bytes>* EvaluateBatch(CallContext* context,
                                                 const Bytes* in) override {
    return StartBatchReactor(&service_, context, *in);
  }

  grpc::ServerUnaryReactor* PlanServing(CallContext* context, const Bytes* in,
                                        Bytes* out) override {
    return StartPlanReactor(&service_, context, *in, out);
  }

  fitmatrix::Service& service_;
};

class CatalogHandlers final
    : public Wrapped<v1::CatalogService::Service,
                     v1::CatalogService::WithRawCallbackMethod_ListModels,
                     v1::CatalogService::WithRawCallbackMethod_GetModel,
                     v1::CatalogService::WithRawCallbackMethod_ListHardware,
                     v1::CatalogService::WithRawCallbackMethod_ListMachines,
                     v1::CatalogService::WithRawCallbackMethod_GetHardware,
                     v1::CatalogService::WithRawCallbackMethod_ListQuants,
                     v1::CatalogService::WithRawCallbackMethod_GetQuant,
                     v1::CatalogService::WithRawCallbackMethod_ListWorkloads,
                     v1::CatalogService::WithRawCallbackMethod_GetWorkload,
                     v1::CatalogService::WithRawCallbackMethod_ListRuntimes,
                     v1::CatalogService::WithRawCallbackMethod_GetRuntime,
                     v1::CatalogService::WithRawCallbackMethod_DescribeModel> {
 public:
  explicit CatalogHandlers(fitmatrix::Service* service) : service_(*service) {}

 private:
  template <typename Request, typename Response>
  using Query = absl::StatusOr<Response> (*)(const Catalog&, const Request&);

  template <typename Request, typename Response>
  void Answer(Method method, Query<Request, Response> query,
              const Caller& caller, const Bytes& in, int64_t max_bytes,
              UnaryReactor& reactor) {
    const std::shared_ptr<const Engine> engine = service_.engine();
    const auto response = [&]() -> absl::StatusOr<Response> {
      Request request;
      RETURN_IF_ERROR(reactor.Read(in, max_bytes, &request));
      ASSIGN_OR_RETURN(Response found, query(engine->catalog(), request));
      // A long list must not take the room that is kept for small calls.
      RETURN_IF_ERROR(
          reactor.memory().Add(static_cast<int64_t>(found.ByteSizeLong())));
      return found;
    }();
    service_.Record(method, caller, response.status());
    if (!response.ok()) return reactor.Refuse(response.status());
    reactor.Answer(*response, engine->catalog().version());
  }

  template <typename Request, typename Response>
  grpc::ServerUnaryReactor* Handle(Method method,
                                   Query<Request, Response> query,
                                   CallContext* context, const Bytes* in,
                                   Bytes* out) {
    const Caller caller = CallerOf(*context);
    auto* const reactor = new UnaryReactor(service_, caller, context, out);
    Answer(method, query, caller, *in, service_.limits().max_request_bytes,
           *reactor);
    return reactor;
  }

  grpc::ServerUnaryReactor* ListModels(CallContext* context, const Bytes* in,
                                       Bytes* out) override {
    return Handle(Method::kListModels, &fitmatrix::ListModels, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* GetModel(CallContext* context, const Bytes* in,
                                     Bytes* out) override {
    return Handle(Method::kGetModel, &fitmatrix::GetModel, context, in, out);
  }

  grpc::ServerUnaryReactor* ListHardware(CallContext* context, const Bytes* in,
                                         Bytes* out) override {
    return Handle(Method::kListHardware, &fitmatrix::ListHardware, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* ListMachines(CallContext* context, const Bytes* in,
                                         Bytes* out) override {
    return Handle(Method::kListMachines, &fitmatrix::ListMachines, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* GetHardware(CallContext* context, const Bytes* in,
                                        Bytes* out) override {
    return Handle(Method::kGetHardware, &fitmatrix::GetHardware, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* ListQuants(CallContext* context, const Bytes* in,
                                       Bytes* out) override {
    return Handle(Method::kListQuants, &fitmatrix::ListQuants, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* GetQuant(CallContext* context, const Bytes* in,
                                     Bytes* out) override {
    return Handle(Method::kGetQuant, &fitmatrix::GetQuant, context, in, out);
  }

  grpc::ServerUnaryReactor* ListWorkloads(CallContext* context, const Bytes* in,
                                          Bytes* out) override {
    return Handle(Method::kListWorkloads, &fitmatrix::ListWorkloads, context,
                  in, out);
  }

  grpc::ServerUnaryReactor* GetWorkload(CallContext* context, const Bytes* in,
                                        Bytes* out) override {
    return Handle(Method::kGetWorkload, &fitmatrix::GetWorkload, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* ListRuntimes(CallContext* context, const Bytes* in,
                                         Bytes* out) override {
    return Handle(Method::kListRuntimes, &fitmatrix::ListRuntimes, context, in,
                  out);
  }

  grpc::ServerUnaryReactor* GetRuntime(CallContext* context, const Bytes* in,
                                       Bytes* out) override {
    return Handle(Method::kGetRuntime, &fitmatrix::GetRuntime, context, in,
                  out);
  }

  // Reading many megabytes takes as long as a small sweep, so it queues as one.
  grpc::ServerUnaryReactor* DescribeModel(CallContext* context, const Bytes* in,
                                          Bytes* out) override {
    const Caller caller = CallerOf(*context);
    auto* const reactor = new UnaryReactor(service_, caller, context, out);
    const auto refuse = [this, reactor, caller](const absl::Status& why) {
      service_.Record(Method::kDescribeModel, caller, why);
      reactor->Refuse(why);
    };
    const auto describe = [=, this] {
      if (context->IsCancelled()) return refuse(absl::CancelledError());
      Answer<v1::DescribeModelRequest, v1::DescribeModelResponse>(
          Method::kDescribeModel, &fitmatrix::DescribeModel, caller, *in,
          service_.limits().max_message_bytes, *reactor);
    };
    absl::Status queued =
        reactor->memory().Resize(static_cast<int64_t>(in->Length()));
    if (queued.ok())
      queued = service_.scheduler().TrySweep(/*cost=*/0, describe);
    if (!queued.ok()) refuse(queued);
    return reactor;
  }

  fitmatrix::Service& service_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeFitHandlers(Service* service) {
  return std::make_unique<FitHandlers>(service);
}

std::unique_ptr<grpc::Service> MakeCatalogHandlers(Service* service) {
  return std::make_unique<CatalogHandlers>(service);
}

}  // namespace fitmatrix
