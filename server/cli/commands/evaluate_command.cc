#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/base/typed_value.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/described_entries.h"
#include "server/cli/commands/own_machines.h"
#include "server/cli/flags/request_flags.h"
#include "server/cli/report/advice.h"
#include "server/cli/report/answer.h"
#include "server/cli/terminal/json.h"

namespace fitmatrix {
namespace {

class EvaluateCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "evaluate",
        "Report on one model on one machine: fit, speed, the best quant, how "
        "to run it and what would be better.",
        {
            R"(evaluate "Llama 3.1 8B" "RTX 4090")",
            "evaluate qwen3-30b-a3b 4090 --quant=Q4_K_M --context_tokens=32k",
            "evaluate gpt-oss:120b h200 --concurrency=16 --mode=scale-out",
            R"(evaluate qwen3-32b "RTX 3090 + RTX 3060 12GB + 64GB RAM")",
            "evaluate 70B 48GB@960GB/s --view=basic --format=json",
        },
    };
  }

  void Declare(Flags& flags) override {
    flags.Add("MODEL", "", kModelSpellings, &model_).required = true;
    flags.Add("HARDWARE", "", kHardwareSpellings, &hardware_).repeated = false;
    flags.Add("--hardware", "NAME", "In place of HARDWARE.", &hardware_);
    AddFieldFlags(
        flags, &request_,
        {
            {"quant", "NAME",
             "As in `fitmatrix list quants`. Default: the one in the model's "
             "name or file, or else the recommended one."},
            {"workload", "NAME",
             "As in `fitmatrix list workloads`. Default: coding."},
            {"file_gib", "GIB", "The size of your own file of --quant."},
            {"view", "VIEW", "How much to show. Default: full."},
            {"sections", "A,B",
             "Show only these parts beside the figures, in place of --view."},
            {"explain", "",
             "Show where the time goes, and what lowers usability."},
            {"include_rule_of_thumb", "",
             "Show the common rule of thumb's figures beside these."},
        });
    flags.AddChoice("--format", {"table", "json"}, "How to show it.", &format_);
    AddMessageFlags(flags, "How it is run", request_.mutable_options());
    buyer_.Declare(flags, request_.mutable_buyer());
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(InField("MODEL", ChooseModel()));
    if (IsGgufNameOnly(model_)) {
      console.Note(absl::StrCat("there is no file ", Quoted(model_),
                                ", so it is read as a model's name"));
    }
    if (hardware_.size() != 1) {
      return absl::InvalidArgumentError(absl::StrCat(
          "HARDWARE is ", hardware_.empty() ? "missing" : "given twice",
          " (see fitmatrix evaluate --help)"));
    }
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    RETURN_IF_ERROR(InField(
        "HARDWARE",
        SetTypedHardware(hardware_.front(), *client, console, &request_)));
    RETURN_IF_ERROR(buyer_.Finish(*client, console));
    ASSIGN_OR_RETURN(const auto report, client->Evaluate(request_));
    if (format_ == "json") {
      return WriteJson(report, console.out);
    }
    Page page(console.out.look());
    AddAnswer(report, page);
    AddAdvice(report, page);
    return console.out.Write(page.Take());
  }

 private:
  absl::Status ChooseModel() {
    ASSIGN_OR_RETURN(std::optional<v1::Model> custom, ParseCustomModel(model_));
    request_.set_model(model_);
    if (!custom) return absl::OkStatus();
    *request_.mutable_custom_model() = *std::move(custom);
    return absl::OkStatus();
  }

  std::string model_;
  std::vector<std::string> hardware_;
  std::string format_ = "table";
  v1::EvaluateRequest request_;
  BuyerFlags buyer_;
  ClientFlags client_;
};

}  // namespace

std::unique_ptr<Command> NewEvaluateCommand() {
  return std::make_unique<EvaluateCommand>();
}

}  // namespace fitmatrix
