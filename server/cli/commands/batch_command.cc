#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/csv_records.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/described_entries.h"
#include "server/cli/commands/own_machines.h"
#include "server/cli/commands/pairings_file.h"
#include "server/cli/export/batch_writer.h"
#include "server/cli/export/export_file.h"
#include "server/cli/flags/request_flags.h"
#include "server/core/json_writer.h"

namespace fitmatrix {
namespace {

// Half of what a server takes by default.
constexpr size_t kMostBatchCallBytes = size_t{2} << 20;

AskedNames NamesIn(const v1::EvaluateRequest& request) {
  return {.model = request.has_custom_model() ? request.custom_model().name()
                                              : request.model(),
          .hardware = request.has_custom_hardware()
                          ? request.custom_hardware().name()
                      : request.has_machine() ? request.machine().name()
                                              : request.hardware()};
}

class BatchCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "batch",
        "Evaluate a list of pairings, from a CSV or JSON Lines file.",
        {
            "batch pairings.csv --workload=chat --output=answers.csv",
            "batch pairings.jsonl --view=full --format=jsonl",
        },
    };
  }

  void Declare(Flags& flags) override {
    flags
        .Add("FILE", "",
             "A table with the columns model and hardware, and any of quant, "
             "workload, file_gib and the options below; or an EvaluateRequest "
             "in JSON on each line. - is standard input.",
             &path_)
        .required = true;
    file_.Declare(flags, "csv");
    flags.Add("--batch_size", "N", "The most pairings in one call to a server.",
              &batch_size_);
    flags.StartSection("For pairings that do not say");
    defaults_.set_view(v1::VIEW_BASIC);
    AddFieldFlags(
        flags, &defaults_,
        {
            {"quant", "NAME",
             "As for `fitmatrix evaluate`, where it overrides one in the "
             "model's name."},
            {"workload", "NAME", "Default: coding."},
            {"view", "VIEW", "How much JSON Lines holds. Default: basic."},
        });
    AddMessageFlags(flags, "How it is run", defaults_.mutable_options());
    buyer_.Declare(flags, defaults_.mutable_buyer());
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    if (batch_size_ < 1) return BadField("--batch_size", "must be 1 or more");
    ASSIGN_OR_RETURN(const std::string format, file_.ChooseFormat("csv"));
    as_json_ = format == "jsonl";
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path_));
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    RETURN_IF_ERROR(buyer_.Finish(*client, console));
    RETURN_IF_ERROR(InField(name(), ReadPairings(text, console)));
    RETURN_IF_ERROR(file_.Write(console, [&](const Output&, TextSink sink) {
      return WriteAll(*client, console, sink);
    }));
    if (failure_count_ == 0) return absl::OkStatus();
    return BadField(name(),
                    absl::StrCat(CountText(failure_count_), " of ",
                                 PluralText(std::ssize(pairings_), "pairing"),
                                 " failed; the first is on ", first_failure_));
  }

 private:
  std::string name() const { return path_ == "-" ? "standard input" : path_; }

  absl::Status ReadPairings(const std::string& text, const Console& console) {
    // Candidates may be many, so they join a request only as it is sent.
    candidates_.mutable_candidates()->Swap(
        defaults_.mutable_buyer()->mutable_candidates());
    if (defaults_.buyer().ByteSizeLong() == 0) defaults_.clear_buyer();
    ASSIGN_OR_RETURN(PairingsFile file, ParsePairings(text, defaults_));
    if (!file.note.empty()) console.Note(absl::StrCat(name(), ": ", file.note));
    pairings_ = std::move(file.pairings);
    for (const Pairing& pairing : pairings_)
      has_traffic_ |= pairing.request.options().has_traffic();
    return absl::OkStatus();
  }

  // Reads each name once, since it may be a large file's or this machine's. One
  // that cannot be read fails its pairings alone, as an unknown one does.
  absl::StatusOr<v1::EvaluateRequest> Resolve(v1::EvaluateRequest request,
                                              const Client& client,
                                              const Console& console) {
    if (request.has_model()) {
      const auto [entry, is_new] = models_.try_emplace(request.model());
      if (is_new) entry->second = ParseCustomModel(request.model());
      RETURN_IF_ERROR(InField("model", entry->second.status()));
      if (const auto& custom = *entry->second)
        *request.mutable_custom_model() = *custom;
    }
    if (request.has_hardware()) {
      const auto [entry, is_new] = hardware_.try_emplace(request.hardware());
      auto& [status, part] = entry->second;
      if (is_new)
        status = SetTypedHardware(request.hardware(), client, console, &part);
      RETURN_IF_ERROR(InField("hardware", status));
      request.MergeFrom(part);
    }
    if (!as_json_) {
      // A line of CSV has no room for more.
      request.set_view(v1::VIEW_BASIC);
      request.clear_sections();
    } else if (request.buyer().candidates().empty() &&
               !candidates_.candidates().empty()) {
      request.mutable_buyer()->MergeFrom(candidates_);
    }
    return request;
  }

  absl::Status WriteAll(const Client& client, const Console& console,
                        TextSink sink) {
    if (!as_json_) AppendBatchCsvHeader(has_traffic_, text_);
    // A pairing that fails here is sent empty, to keep its place among the
    // results.
    std::vector<absl::Status> faults;
    v1::EvaluateBatchRequest batch;
    size_t bytes = 0;
    for (const Pairing& pairing : pairings_) {
      absl::StatusOr<v1::EvaluateRequest> request =
          Resolve(pairing.request, client, console);
      faults.push_back(request.status());
      v1::EvaluateRequest& added = *batch.add_requests();
      if (request.ok()) added = *std::move(request);
      bytes += added.ByteSizeLong();
      if (batch.requests_size() < batch_size_ && bytes < kMostBatchCallBytes &&
          &pairing != &pairings_.back()) {
        continue;
      }
      RETURN_IF_ERROR(
          client.EvaluateBatch(std::exchange(batch, {}),
                               [&](const v1::EvaluateBatchResponse& message) {
                                 for (const auto& result : message.results())
                                   AddResult(result, faults[result.index()]);
                                 return sink(std::exchange(text_, {}));
                               }));
      faults.clear();
      bytes = 0;
    }
    return sink(text_);
  }

  void AddResult(v1::EvaluateBatchResponse::Result result,
                 const absl::Status& fault) {
    const Pairing& pairing = pairings_[result_count_];
    result.set_index(result_count_++);
    if (!fault.ok()) {
      result.set_error_code(fault.raw_code());
      result.set_error_message(std::string(fault.message()));
    }
    if (result.error_code() != 0 && failure_count_++ == 0)
      first_failure_ =
          std::string(BadLine(pairing.line, result.error_message()).message());
    if (!as_json_) {
      return AppendBatchCsvLine(NamesIn(pairing.request), result, has_traffic_,
                                text_);
    }
    AppendJson(result, text_);
    text_ += '\n';
  }

  std::string path_;
  ExportFile file_{{"csv", "jsonl"}};
  int batch_size_ = 5000;
  v1::EvaluateRequest defaults_;
  BuyerFlags buyer_;
  ClientFlags client_;

  bool as_json_ = false;
  bool has_traffic_ = false;
  v1::Buyer candidates_;
  std::vector<Pairing> pairings_;
  absl::flat_hash_map<std::string, absl::StatusOr<std::optional<v1::Model>>>
      models_;
  absl::flat_hash_map<std::string, std::pair<absl::Status, v1::EvaluateRequest>>
      hardware_;

  std::string text_;  // Not yet written.
  int32_t result_count_ = 0;
  int64_t failure_count_ = 0;
  std::string first_failure_;
};

}  // namespace

std::unique_ptr<Command> NewBatchCommand() {
  return std::make_unique<BatchCommand>();
}

}  // namespace fitmatrix
