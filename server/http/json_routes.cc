#include "server/http/json_routes.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/catalog.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "google/protobuf/field_mask.pb.h"
#include "google/protobuf/message.h"
#include "google/protobuf/util/field_mask_util.h"
#include "server/core/call.h"
#include "server/core/catalog_queries.h"
#include "server/core/collect.h"
#include "server/http/caching.h"
#include "server/http/rpc_request.h"

namespace fitmatrix {
namespace {

// Clears all but the comma-separated `fields` of each entry in `page`.
absl::Status KeepEntryFields(absl::string_view fields,
                             google::protobuf::Message& page) {
  using google::protobuf::util::FieldMaskUtil;
  // Every List response starts with its entries.
  const auto* entries = page.GetDescriptor()->field(0);
  google::protobuf::FieldMask mask;
  for (const absl::string_view part :
       absl::StrSplit(fields, ',', absl::SkipWhitespace())) {
    const std::string path(absl::StripAsciiWhitespace(part));
    if (!FieldMaskUtil::GetFieldDescriptors(entries->message_type(), path,
                                            nullptr)) {
      return absl::InvalidArgumentError(
          absl::StrCat("fields: ", Quoted(path), " is not a field of ",
                       entries->message_type()->name(), ", such as id"));
    }
    mask.add_paths(path);
  }
  const auto* reflection = page.GetReflection();
  for (int i = 0; i < reflection->FieldSize(page, entries); ++i) {
    FieldMaskUtil::TrimMessage(
        mask, reflection->MutableRepeatedMessage(&page, entries, i));
  }
  return absl::OkStatus();
}

// NOLINTBEGIN(performance-unnecessary-value-param): it is shaped as
// collect.h's.
void EvaluateNow(Service& service, v1::EvaluateRequest request,
                 const Caller& caller, Collected<v1::EvaluateResponse> done) {
  done(service.Evaluate(request, caller));
}
// NOLINTEND(performance-unnecessary-value-param)

// One call to a route, which lives until it has responded.
class JsonCall : public std::enable_shared_from_this<JsonCall> {
 public:
  JsonCall(HttpRequest request, Service& service, HttpResponder respond)
      : request_(std::move(request)),
        service_(service),
        respond_(std::move(respond)),
        memory_(&service.memory(), request_.caller.account) {
    request_.caller.deadline =
        request_.caller.start +
        std::chrono::seconds(service.limits().max_http_seconds);
  }

  void Route() {
    const std::string& path = request_.path;
    if (path == "/v1/evaluate") return Ask(Method::kEvaluate, EvaluateNow);
    if (path == "/v1/matrix")
      return Ask(Method::kEvaluateMatrix, CollectMatrix);
    if (path == "/v1/batch") return Ask(Method::kEvaluateBatch, CollectBatch);
    if (path == "/v1/plan") return Ask(Method::kPlanServing, CollectPlan);
    if (path == "/v1/models") return List(Method::kListModels, ListModels);
    if (path == "/v1/hardware")
      return List(Method::kListHardware, ListHardware);
    if (path == "/v1/machines")
      return List(Method::kListMachines, ListMachines);
    if (path == "/v1/quants") return List(Method::kListQuants, ListQuants);
    if (path == "/v1/workloads")
      return List(Method::kListWorkloads, ListWorkloads);
    if (path == "/v1/runtimes")
      return List(Method::kListRuntimes, ListRuntimes);
    respond_(JsonError(absl::NotFoundError(absl::StrCat(
        Quoted(path),
        " is not a route; under /v1/ there are evaluate, matrix, batch, plan, "
        "models, hardware, machines, quants, workloads and runtimes"))));
  }

 private:
  // `start` records the call.
  template <typename Request, typename Response>
  void Ask(Method method, void (*start)(Service&, Request, const Caller&,
                                        Collected<Response>)) {
    if (RespondIfUnchanged(method)) return;
    Request rpc;
    if (const absl::Status read =
            ReadRpcRequest(request_, service_.limits(), memory_, rpc);
        !read.ok()) {
      service_.Record(method, request_.caller, read);
      return respond_(JsonError(read));
    }
    start(service_, std::move(rpc), request_.caller,
          [self = shared_from_this()](const absl::StatusOr<Response>& answer) {
            self->memory_.Release();
            if (!answer.ok()) return self->respond_(JsonError(answer.status()));
            self->Answer(*answer, answer->catalog_version());
          });
  }

  template <typename Request, typename Page>
  void List(Method method,
            absl::StatusOr<Page> (*list)(const Catalog&, const Request&)) {
    if (RespondIfUnchanged(method)) return;
    const std::shared_ptr<const Engine> engine = service_.engine();
    const auto page = [&]() -> absl::StatusOr<Page> {
      HttpRequest trimmed = request_;
      const auto fields = trimmed.query.extract("fields");
      Request rpc;
      RETURN_IF_ERROR(ReadRpcRequest(trimmed, service_.limits(), memory_, rpc));
      ASSIGN_OR_RETURN(Page found, list(engine->catalog(), rpc));
      if (fields) RETURN_IF_ERROR(KeepEntryFields(fields.mapped(), found));
      return found;
    }();
    service_.Record(method, request_.caller, page.status());
    if (!page.ok()) return respond_(JsonError(page.status()));
    Answer(*page, engine->catalog().version());
  }

  bool RespondIfUnchanged(Method method) {
    auto response =
        NotModified(request_, service_.engine()->catalog().version());
    if (!response.has_value()) return false;
    service_.Record(method, request_.caller, absl::OkStatus(),
                    LogLine("call").Add("http_status", response->status));
    respond_(*std::move(response));
    return true;
  }

  void Answer(const google::protobuf::Message& message,
              const std::string& catalog_version) const {
    HttpResponse response = JsonResponse(message);
    AddCacheHeaders(request_, catalog_version, response);
    respond_(std::move(response));
  }

  HttpRequest request_;
  Service& service_;
  const HttpResponder respond_;
  MemoryLease memory_;  // For the request, parsed.
};

}  // namespace

void ServeJson(HttpRequest request, Service& service, HttpResponder respond) {
  std::make_shared<JsonCall>(std::move(request), service, std::move(respond))
      ->Route();
}

}  // namespace fitmatrix
