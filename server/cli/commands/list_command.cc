#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/status.h"
#include "catalog/base/typed_value.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/report/money.h"
#include "server/cli/report/wording.h"
#include "server/cli/terminal/json.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {
namespace {

struct ListedKind {
  absl::string_view word;
  EntryKind kind;
};

constexpr std::array<ListedKind, 6> kListedKinds = {{
    {"models", EntryKind::kModel},
    {"hardware", EntryKind::kHardware},
    {"machines", EntryKind::kMachine},
    {"quants", EntryKind::kQuant},
    {"workloads", EntryKind::kWorkload},
    {"runtimes", EntryKind::kRuntime},
}};

TableRow ListRow(const v1::Model& model) {
  const int context = model.max_context_tokens();
  return {model.id(),
          model.name(),
          ModelSizeInWords(model),
          context > 0 ? TokensText(context) : "",
          absl::StrCat(model.quality().estimated() ? "~" : "",
                       FigureText(model.quality().index())),
          model.release_date(),
          CapabilitiesInWords(model),
          model.family()};
}

TableRow ListRow(const v1::Hardware& device) {
  return {device.id(),
          device.name(),
          EnumWord(device.segment()),
          absl::StrCat(device.memory_gib()),
          FigureText(device.bandwidth_gb_per_second()),
          PriceInWords(device)};
}

TableRow ListRow(const v1::Machine& machine) {
  const double host_gib = machine.host().memory_gib();
  return {machine.id(), DevicesInWords(machine),
          host_gib > 0 ? absl::StrCat(host_gib) : "",
          Dotted({machine.price() > 0 ? DollarsText(machine.price()) : "",
                  machine.price_per_hour() > 0
                      ? MoneyText(machine.price_per_hour(), "USD") + "/h"
                      : "",
                  machine.price_date()}),
          LabelsInWords(machine.labels())};
}

TableRow ListRow(const v1::Quant& quant) {
  return {quant.id(), absl::StrCat(quant.nominal_bits()),
          EnumInWords(quant.tier()),
          absl::StrJoin(quant.default_runtimes(), ", ")};
}

TableRow ListRow(const v1::Workload& workload) {
  return {workload.id(),
          TokensText(workload.context_tokens()),
          CountText(workload.cached_tokens()),
          CountText(workload.prompt_tokens()),
          CountText(workload.output_tokens()),
          FigureText(workload.target_tokens_per_second()),
          DurationText(workload.target_ttft_ms())};
}

TableRow ListRow(const v1::Runtime& runtime) {
  return {runtime.id(), runtime.name(), absl::StrJoin(runtime.engines(), ", "),
          absl::StrJoin(runtime.cache_types(), ", ",
                        [](std::string* out, const v1::CacheSupport& cache) {
                          out->append(cache.id());
                        })};
}

template <typename Entries>
void AddEntries(const std::string& title, const Entries& entries,
                const std::vector<TableColumn>& columns, Page& page) {
  if (entries.empty()) return;
  std::vector<TableRow> rows;
  for (const auto& entry : entries) rows.push_back(ListRow(entry));
  page.Heading(title, CountText(entries.size()));
  page.Table(columns, rows);
}

std::string ListPage(const v1::CatalogFile& found, Look look) {
  Page page(look);
  AddEntries("Models", found.models(),
             {{"Id"},
              {"Name", false, 4},
              {"Size"},
              {"Context", true},
              {"Quality", true, 1},
              {"Released", false, 2},
              {"Capabilities", false, 3},
              {"Family", false, 5}},
             page);
  if (std::any_of(
          found.models().begin(), found.models().end(),
          [](const auto& model) { return model.quality().estimated(); })) {
    page.Paragraph({"~ Estimated from its size and date.", Ink::kFaint});
  }
  AddEntries("Hardware", found.hardware(),
             {{"Id"},
              {"Name", false, 3},
              {"Segment", false, 2},
              {"GiB", true},
              {"GB/s", true},
              {"Price", false, 1}},
             page);
  AddEntries("Machines", found.machines(),
             {{"Id"},
              {"Devices"},
              {"Host GiB", true, 1},
              {"Price"},
              {"Labels", false, 2}},
             page);
  AddEntries("Quants", found.quants(),
             {{"Id"}, {"Bits", true}, {"Quality"}, {"Usual runtimes"}}, page);
  AddEntries("Workloads", found.workloads(),
             {{"Id"},
              {"Context", true},
              {"Cached", true},
              {"Prompt", true},
              {"Output", true},
              {"Good tok/s", true},
              {"Good TTFT", true}},
             page);
  AddEntries("Runtimes", found.runtimes(),
             {{"Id"}, {"Name"}, {"Front end to"}, {"Cache types"}}, page);
  return page.Take();
}

class ListCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "list",
        "List or search the catalog.",
        {"list hardware rtx 4060", "list models qwen coder", "list workloads",
         "list quants --format=json"},
    };
  }

  void Declare(Flags& flags) override {
    flags
        .Add("KIND", "",
             "models, hardware, machines, quants, workloads or runtimes. "
             "Default: all.",
             &words_)
        .repeated = false;
    flags.Add("QUERY", "", "Words that must all be in an entry's names.",
              &words_);
    flags.AddChoice("--format", {"table", "json"}, "How to show them.",
                    &format_);
    client_.Declare(flags);
  }

  absl::Status Run(const Console& console) override {
    const std::vector<ListedKind> kinds = TakeKinds();
    const std::string query = absl::StrJoin(words_, " ");
    RETURN_IF_ERROR(InField("QUERY", CheckUtf8(query)));
    ASSIGN_OR_RETURN(const auto client, client_.Open());
    v1::CatalogFile found;
    for (const ListedKind& listed : kinds) {
      RETURN_IF_ERROR(client->List(listed.kind, query, &found));
    }
    if (found.ByteSizeLong() == 0) {
      console.Note(
          absl::StrCat("nothing matches \"", query, "\"; try fewer words"));
    }
    if (format_ == "table") {
      return console.out.Write(ListPage(found, console.out.look()));
    }
    found.set_format_version(1);
    return WriteJson(found, console.out);
  }

 private:
  // A first word that is no kind, in the plural or singular, starts the query.
  std::vector<ListedKind> TakeKinds() {
    const std::string first =
        words_.empty() ? "" : absl::AsciiStrToLower(words_.front());
    for (const ListedKind& listed : kListedKinds) {
      if (listed.word == first || listed.word == first + "s") {
        words_.erase(words_.begin());
        return {listed};
      }
    }
    return {kListedKinds.begin(), kListedKinds.end()};
  }

  std::vector<std::string> words_;
  std::string format_ = "table";
  ClientFlags client_;
};

}  // namespace

std::unique_ptr<Command> NewListCommand() {
  return std::make_unique<ListCommand>();
}

}  // namespace fitmatrix
