#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/currency.h"
#include "catalog/base/enum_word.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/base/typed_value.h"
#include "catalog/named_quant.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/described_entries.h"
#include "server/cli/commands/hardware_flags.h"
#include "server/cli/commands/own_machines.h"
#include "server/cli/export/export_file.h"
#include "server/cli/export/matrix_export.h"
#include "server/cli/export/row_writer.h"
#include "server/cli/export/summary_notes.h"
#include "server/cli/flags/request_flags.h"
#include "server/cli/terminal/json.h"
#include "server/cli/terminal/whole_file.h"

namespace fitmatrix {
namespace {

constexpr int kDefaultTableRows = 20;

// Whether some of the hardware would have the catalog's price, but for the
// buyer's currency. One that is malformed is left for the engine to refuse.
bool LacksPricesInCurrency(const v1::EvaluateMatrixRequest& request) {
  if (CurrencyCode(request.buyer().currency()).value_or("USD") == "USD")
    return false;
  return request.machines().empty() || !request.hardware().empty() ||
         !request.custom_hardware().empty() ||
         absl::c_any_of(request.machines(), [](const v1::Machine& machine) {
           return machine.price() == 0 && machine.price_per_hour() == 0 &&
                  !machine.price_unknown();
         });
}

class MatrixCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "matrix",
        "Rank every combination of models, hardware, quants and workloads, or "
        "export them.",
        {
            R"(matrix --hardware="RTX 4090" --workloads=coding --best_per=model)",
            ("matrix --models=llama3.3:70b --workloads=chat --rank_by=price "
             "--best_per=hardware --min_decode_tokens_per_second=30"),
            ("matrix --models=qwen3:32b --workloads=chat --rank_by=decode "
             "--quants=Q4_K_M --pareto_only"),
            ("matrix --models=gpt-oss-120b --workloads=chat --rank_by=decode "
             "--pareto_only --whole_machine"),
            ("matrix --models=qwen3:32b,gpt-oss-120b --workloads=chat --basket "
             "--rank_by=decode --limit=5"),
            "matrix --fleet=fleet.csv --workloads=rag --best_per=hardware",
            "matrix --hardware=h200 --worst_fit=tight --output=h200.csv",
        },
    };
  }

  void Declare(Flags& flags) override {
    DeclareGrid(flags);
    AddMessageFlags(flags, "Which cells to keep", request_.mutable_filter());
    DeclareRows(flags);
    AddMessageFlags(flags, "How it is run", request_.mutable_options());
    buyer_.Declare(flags, request_.mutable_buyer());
    flags.StartSection("Large jobs");
    AddFieldFlags(
        flags, &request_,
        {
            {"shard_count", "N", "Divide the rows into this many shards."},
            {"shard_index", "N", "The shard to give, from 0."},
            {"resume_token", "TOKEN",
             "Continue an export that failed, from the token in its error."},
        });
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const std::string format,
                     file_.ChooseFormat(columns_.empty() ? "table" : "csv"));
    RETURN_IF_ERROR(AskForColumns(format));
    if (!summary_path_.empty())
      RETURN_IF_ERROR(file_.CheckBeside("--summary", summary_path_));
    // A frontier is short, and its cheapest rows come last.
    const bool cut_short = format == "table" && !request_.pareto_only();
    request_.set_limit(limit_.value_or(cut_short ? kDefaultTableRows : 0));
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    RETURN_IF_ERROR(ReadMachines(*client, console));
    RETURN_IF_ERROR(NoteStandInQuants(*client, console));
    const bool lacks_prices = LacksPricesInCurrency(request_);
    if (lacks_prices) {
      console.Note(absl::StrCat(
          "the catalog's prices are in USD and nothing is converted, so "
          "hardware with no price of your own has none in ",
          absl::AsciiStrToUpper(request_.buyer().currency()),
          "; give prices with --fleet, or leave out --currency"));
    }
    const RowShape shape = {.request = request_,
                            .of_fleet = hardware_.has_fleet(),
                            .default_limit = cut_short && !limit_.has_value(),
                            .lacks_prices = lacks_prices,
                            .columns = columns_};
    v1::MatrixSummary summary;
    RETURN_IF_ERROR(file_.Write(console, [&](const Output& out, TextSink sink) {
      const std::unique_ptr<RowWriter> writer =
          !columns_.empty()   ? NewColumnWriter(shape, format == "jsonl")
          : format == "csv"   ? NewCsvWriter(shape)
          : format == "jsonl" ? NewJsonLinesWriter(shape)
                              : NewTableWriter(shape, out.look());
      // Rows on a terminal show their own progress, and a table in a pipe is
      // likely on its way to a pager.
      const bool show_progress =
          console.err.is_terminal() && !out.is_terminal() &&
          (format != "table" || !file_.is_standard_output());
      const ExportOptions options = {
          .progress = show_progress ? &console.err : nullptr,
          .offer_resume = file_.is_standard_output() && format != "table"};
      ASSIGN_OR_RETURN(summary,
                       ExportMatrix(*client, request_, *writer, sink, options));
      return absl::OkStatus();
    }));
    return Summarize(summary, format, console);
  }

 private:
  void DeclareGrid(Flags& flags) {
    flags.StartSection(
        "The grid; an axis that is left out is the whole catalog");
    flags
        .Add("--models", "A,B", kModelSpellings,
             [this](const std::string& text) { return AddModels(text); })
        .repeated = true;
    hardware_.Declare(flags);
    AddFieldFlags(
        flags, &request_,
        {
            {"quants", "A,B", "As in `fitmatrix list quants`."},
            {"workloads", "A,B", "As in `fitmatrix list workloads`."},
            {"device_counts", "N,N", "Numbers of identical devices to try."},
        });
  }

  void DeclareRows(Flags& flags) {
    flags.StartSection("The rows");
    AddFieldFlags(
        flags, &request_,
        {
            {"rank_by", "ORDER", "Default: score."},
            {"best_per", "AXIS,AXIS",
             "Keep only the best cell for each value of these axes."},
            {"pareto_only", "",
             "Keep only the price frontier: rows that beat "
             "everything that costs no more."},
            {"include_recommendations", "",
             "Add more models and upgrades to each row."},
            {"include_display", "",
             "Add display names and a reason in one line to each row."},
            {"explain", "",
             "Count the rows that match, and the cells that each "
             "filter drops."},
            {"offset", "N", "Skip this many rows first."},
        });
    flags.Add("--basket", "",
              "Rank each machine for all of --models at once, by the worst of "
              "them; or with --basket=mean by their mean.",
              [this](const std::string& text) { return SetBasket(text); });
    flags.Add("--limit", "N",
              "The most rows; 0 is all. Default: 20 for a table, or else all.",
              [this](const std::string& text) -> absl::Status {
                ASSIGN_OR_RETURN(limit_, ParseCount(text, kDecimal));
                return absl::OkStatus();
              });
    flags
        .Add("--columns", "A,B",
             "Give just these fields of Evaluation, such as model_id,"
             "speed.ttft_ms, or catalog_version or engine_version.",
             [this](const std::string& text) -> absl::Status {
               ASSIGN_OR_RETURN(const auto names, ParseList(text));
               columns_.insert(columns_.end(), names.begin(), names.end());
               return absl::OkStatus();
             })
        .repeated = true;
    file_.Declare(flags, "table, or csv with --columns");
    flags.Add("--summary", "FILE",
              "Write the totals, versions and notes here, in JSON.",
              &summary_path_);
  }

  absl::Status SetBasket(const std::string& text) {
    if (const absl::StatusOr<bool> on = ParseOnOff(text); on.ok()) {
      request_.clear_basket();
      if (*on) request_.mutable_basket();
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const int combine,
                     ParseEnumWord(*v1::Combine_descriptor(), text));
    request_.mutable_basket()->set_combine(static_cast<v1::Combine>(combine));
    return absl::OkStatus();
  }

  absl::Status AskForColumns(const std::string& format) {
    if (columns_.empty()) return absl::OkStatus();
    if (format == "table")
      return BadField("--columns", "a table has its own; use --format=csv");
    for (const std::string& name : columns_) {
      if (!IsVersionColumn(name)) request_.add_columns(name);
    }
    return request_.columns().empty()
               ? BadField("--columns", "add a field, such as model_id")
               : absl::OkStatus();
  }

  // Says beside the rows what they have no place for.
  absl::Status Summarize(const v1::MatrixSummary& summary,
                         const std::string& format,
                         const Console& console) const {
    if (format != "table") {
      for (const std::string& note : SummaryNotes(request_, summary))
        console.Note(note);
    }
    if (!summary_path_.empty()) {
      return WriteWholeFile(summary_path_, [&](const Output& out) {
        return WriteJson(summary, out);
      });
    }
    const bool is_export = format != "table" || !file_.is_standard_output();
    const bool has_versions = columns_.empty()
                                  ? format == "csv"
                                  : absl::c_any_of(columns_, IsVersionColumn);
    if (is_export && !has_versions) {
      console.Note(absl::StrCat(PluralText(summary.row_count(), "row"),
                                " from catalog ", summary.catalog_version(),
                                " and engine ", summary.engine_version()));
    }
    return absl::OkStatus();
  }

  absl::Status AddModels(const std::string& text) {
    ASSIGN_OR_RETURN(const std::vector<std::string> items, ParseList(text));
    for (const std::string& item : items) {
      ASSIGN_OR_RETURN(std::optional<v1::Model> custom, ParseCustomModel(item));
      if (custom) {
        *request_.add_custom_models() = *std::move(custom);
      } else {
        request_.add_models(item);
      }
    }
    return absl::OkStatus();
  }

  // Rows show their quant, but not that it stands in for the name's.
  absl::Status NoteStandInQuants(const Client& client,
                                 const Console& console) const {
    if (!request_.quants().empty() ||
        absl::c_none_of(request_.models(), MayNameQuant)) {
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const auto catalog, client.DeviceCatalog());
    for (const std::string& name : request_.models()) {
      const auto found = catalog->Candidates(EntryKind::kModel, name);
      if (found.size() != 1) continue;
      const auto quant =
          QuantInName(*catalog, catalog->contents().models(found[0]), name);
      if (!quant || !quant->is_stand_in()) continue;
      console.Note(
          absl::StrCat(Quoted(name), ": ", NamedQuantText(*catalog, *quant)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadMachines(const Client& client, const Console& console) {
    ASSIGN_OR_RETURN(NamedMachines named,
                     hardware_.Read(request_.buyer(), client, console));
    *request_.mutable_hardware() = std::move(named.hardware);
    *request_.mutable_custom_hardware() = std::move(named.custom_hardware);
    *request_.mutable_machines() = std::move(named.machines);
    return buyer_.Finish(client, console);
  }

  v1::EvaluateMatrixRequest request_;
  std::optional<int64_t> limit_;
  HardwareFlags hardware_;
  std::vector<std::string> columns_;
  ExportFile file_{{"table", "csv", "jsonl"}};
  std::string summary_path_;
  BuyerFlags buyer_;
  ClientFlags client_;
};

}  // namespace

std::unique_ptr<Command> NewMatrixCommand() {
  return std::make_unique<MatrixCommand>();
}

}  // namespace fitmatrix
