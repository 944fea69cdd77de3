#include "server/cli/report/advice.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/cli/report/findings.h"
#include "server/cli/report/money.h"
#include "server/cli/report/wording.h"

namespace fitmatrix {
namespace {

// Returns `leading` followed by the columns that every comparison has.
std::vector<TableColumn> WithResultColumns(std::vector<TableColumn> leading) {
  leading.insert(leading.end(), {{"Verdict"},
                                 {"Score", true},
                                 {"GiB", true, 2},
                                 {"Host GiB", true},
                                 {"tok/s", true},
                                 {"Likely", true, 3},
                                 {"TTFT", true, 1}});
  return leading;
}

TableRow WithResult(TableRow leading, const v1::Evaluation& cell) {
  leading.insert(leading.end(),
                 {VerdictPhrase(cell),
                  ScorePhrase(cell),
                  RequiredGibInWords(cell),
                  HostGibInWords(cell),
                  DecodeInWords(cell.speed()),
                  {DecodeRangeInWords(cell.speed()), Ink::kFaint},
                  TtftInWords(cell.speed())});
  return leading;
}

// Returns `name`, marked if it is what the report is about.
Phrase MarkedIf(bool current, const std::string& name) {
  if (current) return {absl::StrCat("▸ ", name), Ink::kBold};
  return absl::StrCat("  ", name);
}

void AddImprovements(const v1::EvaluateResponse& report, Page& page) {
  if (report.improvements().empty()) return;
  page.Heading("How to improve it", "cheapest first");
  int number = 0;
  for (const v1::Improvement& improvement : report.improvements()) {
    page.Labelled({absl::StrCat(++number, "."), Ink::kFaint}, 3,
                  improvement.message());
  }
}

void AddQuantTable(const v1::EvaluateResponse& report, Page& page) {
  if (report.quants().empty()) return;
  page.Heading("Quants", report.recommended_quant().empty()
                             ? ""
                             : report.recommended_quant() + " is recommended");
  std::vector<TableRow> rows;
  std::vector<std::string> unsupported;
  for (int i = 0; i < report.quants_size(); ++i) {
    const v1::Evaluation& cell = report.quants(i);
    if (cell.fit() == v1::FIT_UNSUPPORTED) {
      unsupported.push_back(cell.quant());
      continue;
    }
    const v1::QuantDetail detail = i < report.quant_details_size()
                                       ? report.quant_details(i)
                                       : v1::QuantDetail();
    rows.push_back(WithResult(
        {MarkedIf(cell.quant() == report.evaluation().quant(), cell.quant()),
         TenthsText(detail.bits_per_weight()), EnumInWords(detail.tier()),
         cell.options().runtime(), cell.published_file_known() ? "yes" : "no"},
        cell));
  }
  if (!rows.empty()) {
    page.Table(WithResultColumns({{"  Quant"},
                                  {"Bits", true, 4},
                                  {"Quality"},
                                  {"Runtime", false, 5},
                                  {"Known file", false, 6}}),
               rows);
  }
  if (unsupported.empty()) return;
  page.Paragraph({"Unsupported here: " + Dotted(unsupported), Ink::kFaint});
}

void AddWorkloadTable(const v1::EvaluateResponse& report, Page& page) {
  if (report.workloads().empty()) return;
  page.Heading("Workloads", "at " + report.evaluation().quant());
  std::vector<TableRow> rows;
  for (const v1::Evaluation& cell : report.workloads()) {
    rows.push_back(
        WithResult({MarkedIf(cell.workload() == report.evaluation().workload(),
                             cell.workload()),
                    TokensText(cell.options().context_tokens())},
                   cell));
  }
  page.Table(WithResultColumns({{"  Workload"}, {"Context", true}}), rows);
}

void AddContextTable(const v1::EvaluateResponse& report, Page& page) {
  if (report.context_curve().empty()) return;
  page.Heading("Context", "with all of it filled");
  std::vector<TableRow> rows;
  for (const v1::ContextPoint& point : report.context_curve()) {
    rows.push_back(
        {TokensText(point.context_tokens()),
         VerdictPhrase(point.fit(), point.verdict()),
         point.required_gib() > 0 ? TenthsText(point.required_gib()) : "",
         DecodeInWords(point.speed()),
         {DecodeRangeInWords(point.speed()), Ink::kFaint}});
  }
  page.Table({{"Tokens", true},
              {"Verdict"},
              {"GiB", true},
              {"tok/s", true},
              {"Likely", true}},
             rows);
}

void AddRuleOfThumb(const v1::EvaluateResponse& report, Page& page) {
  if (report.rule_of_thumb().empty()) return;
  page.Heading("Beside the rule of thumb", "which is far less accurate");
  const auto row_of = [](const std::string& workload, const Phrase& source,
                         const v1::Evaluation& cell) -> TableRow {
    const double prefill = cell.speed().prefill_tokens_per_second();
    return {workload,
            source,
            RequiredGibInWords(cell),
            DecodeInWords(cell.speed()),
            prefill > 0 ? FigureText(prefill) : "",
            TtftInWords(cell.speed()),
            TokensText(cell.safe_context_tokens())};
  };
  std::vector<TableRow> rows;
  for (const v1::Evaluation& thumb : report.rule_of_thumb()) {
    const v1::Evaluation* ours = &report.evaluation();
    for (const v1::Evaluation& cell : report.workloads()) {
      if (cell.workload() == thumb.workload()) ours = &cell;
    }
    if (ours->workload() != thumb.workload()) continue;
    rows.push_back(row_of(thumb.workload(), "fitmatrix", *ours));
    rows.push_back(row_of("", "rule of thumb", thumb));
    for (Phrase& phrase : rows.back()) phrase.ink = Ink::kFaint;
  }
  page.Table({{"Workload"},
              {"By"},
              {"GiB", true},
              {"tok/s", true},
              {"Prefill", true, 1},
              {"TTFT", true},
              {"Safe context", true, 2}},
             rows);
}

void AddMoreModels(const v1::EvaluateResponse& report, Page& page) {
  if (report.more_models().empty() && report.more_model_notes().empty()) return;
  page.Heading("More models for this hardware", "best first");
  std::vector<TableRow> rows;
  for (const v1::Evaluation& cell : report.more_models()) {
    rows.push_back(WithResult({cell.model_id(), cell.quant()}, cell));
  }
  if (!rows.empty())
    page.Table(WithResultColumns({{"Model"}, {"Quant"}}), rows);
  AddFindingBullets(report.more_model_notes(), page);
}

void AddUpgrades(const v1::EvaluateResponse& report, Page& page) {
  if (report.upgrades().empty() && report.upgrade_notes().empty()) return;
  constexpr int kKindWidth = 14;
  page.Heading("Upgrades");
  for (const v1::Upgrade& upgrade : report.upgrades()) {
    const v1::Evaluation& cell = upgrade.evaluation();
    const int count =
        cell.machine_id().empty() ? cell.options().device_count() : 1;
    page.Labelled({EnumInWords(upgrade.kind()), Ink::kFaint}, kKindWidth,
                  {absl::StrCat(count > 1 ? absl::StrCat(count, "× ") : "",
                                upgrade.hardware_name()),
                   Ink::kBold});
    if (!cell.machine_id().empty() &&
        upgrade.kind() != v1::UPGRADE_KIND_MIXED_PAIR) {
      page.Labelled("", kKindWidth,
                    {Dotted({"id " + cell.machine_id(),
                             LabelsInWords(cell.machine_labels())}),
                     Ink::kFaint});
    }
    page.Labelled(
        "", kKindWidth,
        Dotted({CostInWords(upgrade), cell.quant(), VerdictPhrase(cell).text,
                absl::StrCat(DecodeInWords(cell.speed()), " tok/s (",
                             DecodeRangeInWords(cell.speed()), ")")}));
    std::string reasons;
    for (const v1::Finding& reason : upgrade.reasons()) {
      absl::StrAppend(&reasons, reason.message(), " ");
    }
    page.Labelled("", kKindWidth, reasons);
  }
  AddFindingBullets(report.upgrade_notes(), page);
}

}  // namespace

void AddAdvice(const v1::EvaluateResponse& report, Page& page) {
  AddRuleOfThumb(report, page);
  AddFindings("What limits it", report.limits(), page);
  AddImprovements(report, page);
  AddCommands("Get started", report.commands(), report.command_notes(), page);
  AddQuantTable(report, page);
  AddWorkloadTable(report, page);
  AddContextTable(report, page);
  AddMoreModels(report, page);
  AddUpgrades(report, page);
  AddFindings("Assumptions", report.assumptions(), page);
}

}  // namespace fitmatrix
