#include "server/http/json_routes.h"

#include <chrono>
#include <functional>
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
#include "google/protobuf/util/json_util.h"
#include "server/core/call.h"
#include "server/core/catalog_queries.h"
#include "server/core/collect.h"
#include "server/http/caching.h"
#include "server/http/query.h"

namespace fitmatrix {
namespace {

// HTTP carries no deadline of the client's own.
constexpr std::chrono::seconds kJsonCallTimeout(30);

absl::Status ReadRpcRequest(const HttpRequest& request,
                            google::protobuf::Message& message) {
  if (request.method == "GET") return ParseQuery(request.query, message);
  if (!request.query.empty()) {
    return absl::InvalidArgumentError(
        "a POST takes no query; put every field in its JSON body");
  }
  // A file that an editor or PowerShell saved may have a BOM or be UTF-16.
  ASSIGN_OR_RETURN(const std::string json, DecodeText(request.body));
  const auto status =
      google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the body is not an ", message.GetDescriptor()->name(),
                   " in JSON: ", std::string(status.message())));
}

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

// One call to a route.
class JsonCall {
 public:
  JsonCall(const HttpRequest& request, Service& service)
      : request_(request),
        service_(service),
        caller_{.transport = Transport::kHttp,
                .peer = request.peer,
                .deadline = CallClock::now() + kJsonCallTimeout} {}

  // `answer(service, request, caller)` records the call.
  template <typename Request, typename Answerer>
  HttpResponse Ask(Method method, Answerer answer) {
    if (auto unchanged = Revalidate(method)) return *std::move(unchanged);
    Request rpc;
    if (const absl::Status read = ReadRpcRequest(request_, rpc); !read.ok()) {
      service_.Record(method, caller_, read);
      return JsonError(read);
    }
    const auto response =
        std::invoke(answer, service_, std::move(rpc), caller_);
    return response.ok() ? Answer(*response, response->catalog_version())
                         : JsonError(response.status());
  }

  template <typename Request, typename Page>
  HttpResponse List(Method method,
                    absl::StatusOr<Page> (*list)(const Catalog&,
                                                 const Request&)) {
    if (auto unchanged = Revalidate(method)) return *std::move(unchanged);
    const std::shared_ptr<const Engine> engine = service_.engine();
    const auto page = [&]() -> absl::StatusOr<Page> {
      QueryParameters query = request_.query;
      const auto fields = query.extract("fields");
      Request rpc;
      RETURN_IF_ERROR(ParseQuery(query, rpc));
      ASSIGN_OR_RETURN(Page found, list(engine->catalog(), rpc));
      if (fields) RETURN_IF_ERROR(KeepEntryFields(fields.mapped(), found));
      return found;
    }();
    service_.Record(method, caller_, page.status());
    return page.ok() ? Answer(*page, engine->catalog().version())
                     : JsonError(page.status());
  }

 private:
  std::optional<HttpResponse> Revalidate(Method method) {
    auto response =
        NotModified(request_, service_.engine()->catalog().version());
    if (response.has_value()) {
      service_.Record(method, caller_, absl::OkStatus(),
                      LogLine("call").Add("http_status", response->status));
    }
    return response;
  }

  HttpResponse Answer(const google::protobuf::Message& message,
                      const std::string& catalog_version) const {
    HttpResponse response = JsonResponse(message);
    AddCacheHeaders(request_, catalog_version, response);
    return response;
  }

  const HttpRequest& request_;
  Service& service_;
  const Caller caller_;
};

}  // namespace

HttpResponse ServeJson(const HttpRequest& request, Service& service) {
  JsonCall call(request, service);
  const std::string& path = request.path;
  if (path == "/v1/evaluate")
    return call.Ask<v1::EvaluateRequest>(Method::kEvaluate, &Service::Evaluate);
  if (path == "/v1/matrix")
    return call.Ask<v1::EvaluateMatrixRequest>(Method::kEvaluateMatrix,
                                               CollectMatrix);
  if (path == "/v1/batch")
    return call.Ask<v1::EvaluateBatchRequest>(Method::kEvaluateBatch,
                                              CollectBatch);
  if (path == "/v1/plan")
    return call.Ask<v1::PlanServingRequest>(Method::kPlanServing,
                                            &Service::Plan);
  if (path == "/v1/models") return call.List(Method::kListModels, ListModels);
  if (path == "/v1/hardware") {
    return call.List(Method::kListHardware, ListHardware);
  }
  if (path == "/v1/machines")
    return call.List(Method::kListMachines, ListMachines);
  if (path == "/v1/quants") return call.List(Method::kListQuants, ListQuants);
  if (path == "/v1/workloads") {
    return call.List(Method::kListWorkloads, ListWorkloads);
  }
  if (path == "/v1/runtimes") {
    return call.List(Method::kListRuntimes, ListRuntimes);
  }
  return JsonError(absl::NotFoundError(absl::StrCat(
      Quoted(path),
      " is not a route; under /v1/ there are evaluate, matrix, batch, plan, "
      "models, hardware, machines, quants, workloads and runtimes")));
}

}  // namespace fitmatrix
