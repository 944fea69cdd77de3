#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "catalog/base/status.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/described_entries.h"
#include "server/cli/commands/hardware_flags.h"
#include "server/cli/flags/request_flags.h"
#include "server/cli/report/plans.h"
#include "server/cli/terminal/json.h"

namespace fitmatrix {
namespace {

class PlanCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "plan",
        "Find the cheapest machines that serve a model at a rate, within "
        "latency targets.",
        {"plan qwen3-32b --workload=chat --requests_per_second=20 "
         "--max_ttft_p95_ms=1000",
         "plan gpt-oss-120b --requests_per_second=5 "
         "--min_decode_tokens_per_second=60 --hardware=h200,b200,p5.48xlarge",
         "plan llama3.3:70b --requests_per_second=2 --fleet=offers.csv "
         "--quants=FP8 --format=json"}};
  }

  void Declare(Flags& flags) override {
    flags.Add("MODEL", "", kModelSpellings, &model_).required = true;
    flags.StartSection("The service");
    AddFieldFlags(flags, request_.mutable_options()->mutable_traffic(),
                  {{"requests_per_second", "N",
                    "The rate to bear, of random arrivals. Required."}});
    AddFieldFlags(flags, &request_,
                  {{"workload", "NAME",
                    "As in `fitmatrix list workloads`. Default: coding."},
                   {"max_ttft_p95_ms", "N",
                    "The time within which 95% of requests get their first "
                    "token. Default: the workload's target."},
                   {"min_decode_tokens_per_second", "N",
                    "The slowest mean decode for each user. Default: the "
                    "workload's target."}});
    flags.StartSection(
        "What to search; by default, every device and cloud instance with a "
        "price");
    hardware_.Declare(flags);
    AddFieldFlags(
        flags, &request_,
        {{"quants", "A,B", "Default: those with a known published file."},
         {"runtimes", "A,B", "Default: the serving runtimes."},
         {"limit", "N", "The most plans. Default: 10."}});
    flags.AddChoice("--format", {"table", "json"}, "How to show them.",
                    &format_);
    AddMessageFlags(flags, "How each replica is run",
                    request_.mutable_options());
    AddMessageFlags(flags, "Who is paying", request_.mutable_buyer());
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    absl::StatusOr<std::optional<v1::Model>> custom = ParseCustomModel(model_);
    if (!custom.ok()) return InField("MODEL", custom.status());
    request_.set_model(model_);
    if (custom->has_value())
      *request_.mutable_custom_model() = std::move(**custom);
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    ASSIGN_OR_RETURN(NamedMachines named,
                     hardware_.Read(request_.buyer(), *client, console));
    *request_.mutable_hardware() = std::move(named.hardware);
    *request_.mutable_machines() = std::move(named.machines);
    for (v1::Hardware& device : named.custom_hardware) {
      *request_.add_machines()->add_devices()->mutable_custom_hardware() =
          std::move(device);
    }
    ASSIGN_OR_RETURN(const v1::PlanServingResponse response,
                     client->Plan(request_));
    if (format_ == "json") {
      return WriteJson(response, console.out);
    }
    Page page(console.out.look());
    AddPlans(response, page);
    return console.out.Write(page.Take());
  }

 private:
  std::string model_;
  std::string format_ = "table";
  v1::PlanServingRequest request_;
  HardwareFlags hardware_;
  ClientFlags client_;
};

}  // namespace

std::unique_ptr<Command> NewPlanCommand() {
  return std::make_unique<PlanCommand>();
}

}  // namespace fitmatrix
