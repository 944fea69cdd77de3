#include "engine/serving/planner/question.h"

#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "catalog/base/fields.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/named_quant.h"
#include "engine/advice/findings.h"
#include "engine/answer/runtime_choice.h"
#include "engine/request/named_file.h"
#include "engine/request/options.h"
#include "engine/request/resolve.h"
#include "engine/sweep/grid.h"

namespace fitmatrix {
namespace {

constexpr int32_t kDefaultPlanCount = 10;
// About how many replicas' sizes, plans and caps are tried of one quant and
// runtime.
constexpr int64_t kWaysToDivide = 20;

absl::Status CheckPlanRequest(const v1::PlanServingRequest& request,
                              int64_t max_axis_names) {
  RETURN_IF_ERROR(CheckFields(request));
  const v1::Options& options = request.options();
  if (options.traffic().requests_per_second() == 0) {
    return BadField("options.traffic.requests_per_second",
                    "give the rate that the service must bear");
  }
  if (options.has_gpu_layers() || options.has_cpu_moe_layers()) {
    return BadField(
        options.has_gpu_layers() ? "options.gpu_layers"
                                 : "options.cpu_moe_layers",
        "a plan keeps the whole model on its devices; leave it out");
  }
  if (request.buyer().max_cost() > 0)
    return BadField(
        "buyer.max_cost",
        "it is for upgrades; plans come cheapest first, so leave it out");
  if (!request.buyer().candidates().empty())
    return BadField("buyer.candidates",
                    "they are for upgrades; give a plan's offers as machines");
  if (!request.runtimes().empty() && !options.runtime().empty())
    return BadField("runtimes", "set either this or options.runtime");
  if (request.runtimes_size() > max_axis_names) {
    return BadField(
        "runtimes",
        absl::StrCat(request.runtimes_size(),
                     " entries are past the limit max_axis_names of ",
                     max_axis_names));
  }
  return absl::OkStatus();
}

// The machines, quants and buyer are a matrix's, under the same rules and
// limits.
absl::Status ResolveAxes(const v1::PlanServingRequest& request,
                         int64_t max_axis_names, ServingQuestion& question) {
  v1::EvaluateMatrixRequest axes;
  *axes.mutable_hardware() = request.hardware();
  *axes.mutable_machines() = request.machines();
  *axes.mutable_quants() = request.quants();
  if (request.has_buyer()) *axes.mutable_buyer() = request.buyer();
  // It sets the speed of a machine that has no GPU.
  axes.mutable_options()->set_host_bandwidth_gb_per_second(
      request.options().host_bandwidth_gb_per_second());
  ASSIGN_OR_RETURN(Grid grid,
                   Grid::Create(question.estimator, axes, max_axis_names));
  question.prototype.buyer = grid.prototype.buyer;
  question.machines = std::move(grid.machines);
  question.quants = std::move(grid.quants);
  question.custom = std::move(grid.custom);
  question.names_machines =
      !request.hardware().empty() || !request.machines().empty();

  const auto for_rent = [](const PreparedMachine* machine) {
    return machine->entry->price_per_hour() > 0;
  };
  absl::c_copy_if(question.machines, std::back_inserter(question.rentals),
                  for_rent);
  if (!PaysDollars(question.prototype.buyer->terms)) return absl::OkStatus();
  CustomEntries& listed = question.custom.emplace_back();
  for (const v1::Machine& entry : question.catalog().contents().machines()) {
    ASSIGN_OR_RETURN(const PreparedMachine* machine,
                     listed.AddNamed(question.catalog(), "machines", entry.id(),
                                     question.prototype));
    if (!question.names_machines) question.machines.push_back(machine);
    if (for_rent(machine)) question.rentals.push_back(machine);
  }
  return absl::OkStatus();
}

absl::Status ResolveRuntimes(const v1::PlanServingRequest& request,
                             ServingQuestion& question) {
  for (const std::string& name : request.runtimes()) {
    ASSIGN_OR_RETURN(const int runtime,
                     FindNamed(question.catalog().source(), EntryKind::kRuntime,
                               "runtimes", name));
    if (!absl::c_linear_search(question.runtimes, runtime))
      question.runtimes.push_back(runtime);
  }
  if (question.prototype.runtime.has_value())
    question.runtimes = {*question.prototype.runtime};
  if (!question.runtimes.empty()) return absl::OkStatus();
  const std::optional<int> engine = EngineOfFormat(
      question.catalog(),
      FormatInName(*question.prototype.model->entry, request.model()));
  if (engine && request.quants().empty()) {
    question.runtimes = {*engine};
    AddFinding(
        "runtime_from_name",
        absl::StrCat("Only ",
                     question.catalog().contents().runtimes(*engine).name(),
                     " was tried, for the format in the model's name. Name "
                     "others in runtimes."),
        &question.notes);
    return absl::OkStatus();
  }
  const auto& all = question.catalog().contents().runtimes();
  for (int i = 0; i < all.size(); ++i) {
    if (all[i].rules().has_server()) question.runtimes.push_back(i);
  }
  return absl::OkStatus();
}

// A plan that nobody can launch is little use, unless there is no other.
void KeepPublishedQuants(ServingQuestion& question) {
  const PreparedCatalog& catalog = question.catalog();
  const auto has_file = [&](int quant, bool published) {
    return absl::c_any_of(question.runtimes, [&](int runtime) {
      return absl::c_any_of(
          catalog.runtimes().engines[runtime], [&](int engine) {
            const ModelFile& file =
                question.prototype.model->quants[quant].files
                    [catalog.contents().runtimes(engine).rules().format()];
            return file.offered() && (file.published || !published);
          });
    });
  };
  const bool published = absl::c_any_of(
      question.quants, [&](int quant) { return has_file(quant, true); });
  std::erase_if(question.quants,
                [&](int quant) { return !has_file(quant, published); });
  if (!published) return;
  const std::string ids =
      absl::StrJoin(question.quants, ", ", [&](std::string* out, int quant) {
        out->append(catalog.contents().quants(quant).id());
      });
  AddFinding(
      "default_quants",
      absl::StrCat("Only quants with a known published file were tried: ", ids,
                   ". Name others in quants."),
      &question.notes);
}

void ChooseDefaultQuants(absl::string_view model_name,
                         ServingQuestion& question) {
  const Catalog& catalog = question.catalog().source();
  const auto named =
      QuantOfNamedFile(question.catalog(), question.prototype, model_name);
  if (!named) return KeepPublishedQuants(question);
  question.quants = {named->index};
  AddFinding(NamedQuantCode(*named), NamedQuantText(catalog, *named),
             &question.notes);
}

void ResolveTargets(const v1::PlanServingRequest& request,
                    ServingQuestion& question) {
  const v1::Workload& workload =
      question.catalog().contents().workloads(question.prototype.workload);
  question.targets = {
      .ttft_p95_ms =
          KnownOr(request.max_ttft_p95_ms(), workload.target_ttft_ms()),
      .tpot_ms = 1000 / KnownOr(request.min_decode_tokens_per_second(),
                                workload.target_tokens_per_second())};
  if (request.max_ttft_p95_ms() == 0) {
    AddFinding(
        "default_ttft_target",
        absl::StrCat("The first token's target is the ", workload.name(),
                     " workload's: ", DurationText(workload.target_ttft_ms()),
                     " for 95% of requests."),
        &question.notes);
  }
  if (request.min_decode_tokens_per_second() == 0) {
    AddFinding("default_decode_target",
               absl::StrCat("The decode target is the ", workload.name(),
                            " workload's: ",
                            RateText(workload.target_tokens_per_second()),
                            " for each user."),
               &question.notes);
  }
}

}  // namespace

absl::StatusOr<ServingQuestion> ServingQuestion::Create(
    std::shared_ptr<const Estimator> estimator,
    const v1::PlanServingRequest& request, const MatrixLimits& limits) {
  ServingQuestion question = {
      .estimator = std::move(estimator),
      .replica_device_count = request.options().device_count(),
      .limit = request.limit() > 0 ? request.limit() : kDefaultPlanCount};
  const PreparedCatalog& catalog = question.catalog();
  Cell& cell = question.prototype;
  ASSIGN_OR_RETURN(cell, CellWithOptions(catalog, request.options()));
  RETURN_IF_ERROR(CheckPlanRequest(request, limits.max_axis_names));
  RETURN_IF_ERROR(ResolveAxes(request, limits.max_axis_names, question));
  ASSIGN_OR_RETURN(cell.model, ResolveModel(catalog, request.model(),
                                            request.has_custom_model()
                                                ? &request.custom_model()
                                                : nullptr,
                                            &question.custom.emplace_back()));
  ASSIGN_OR_RETURN(cell.workload,
                   ResolveWorkload(catalog.source(), request.workload()));
  RETURN_IF_ERROR(ResolveRuntimes(request, question));
  if (request.quants().empty()) ChooseDefaultQuants(request.model(), question);
  ResolveTargets(request, question);
  if (question.weighted_cell_count() > limits.max_cells) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a search that counts as %d cells is past the limit max_cells of %d; "
        "name fewer machines, quants or runtimes",
        question.weighted_cell_count(), limits.max_cells));
  }
  return question;
}

int64_t ServingQuestion::weighted_cell_count() const {
  return static_cast<int64_t>(machines.size() * quants.size() *
                              runtimes.size()) *
         kWaysToDivide * kScalarCellWeight;
}

}  // namespace fitmatrix
