#include "engine/advice/report/report.h"

#include <algorithm>
#include <bitset>
#include <ranges>
#include <vector>

#include "catalog/base/status.h"
#include "engine/advice/commands/commands.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/more_models.h"
#include "engine/advice/report/assumptions.h"
#include "engine/advice/report/faq.h"
#include "engine/advice/report/limiting_factors.h"
#include "engine/advice/report/next_step.h"
#include "engine/advice/report/tables.h"
#include "engine/advice/report/verdict.h"
#include "engine/advice/upgrades/finder.h"
#include "engine/advice/upgrades/upgrades.h"

namespace fitmatrix {
namespace {

using Report = v1::EvaluateResponse;

void WriteEntries(const EvaluatedCell& current, Report* report) {
  *report->mutable_model() = current.model();
  *report->mutable_hardware() = current.hardware();
  if (!current.machine().is_bare())
    *report->mutable_machine() = *current.machine().entry;
}

void WriteMoreModels(const EvaluatedCell& current, Report* report) {
  ModelFinder finder(&current.estimator);
  finder.Find(current.cell, report->mutable_more_models());
  finder.NoteLargerHost(current.cell, report->mutable_more_model_notes());
}

// Each needs the other: upgrades must beat what is free, and more of the
// present cards must not be beaten by an upgrade.
void WriteImprovementsAndUpgrades(const EvaluatedCell& current,
                                  Report* report) {
  Improvements& improvements = *report->mutable_improvements();
  improvements = FindFreeImprovements(current);
  const UpgradePlan plan =
      UpgradeFinder(&current.estimator).Find(current, improvements);
  WriteUpgrades(current, plan, report->mutable_upgrades());
  AddConcessions(current, &improvements);
  AddPurchases(current, report->upgrades(), &improvements);
  WriteUpgradeNotes(current, plan, report);
}

struct ReportPart {
  v1::Section section;
  void (*write)(const EvaluatedCell&, Report*);  // Null if what it needs does.
  std::vector<const char*> fields;
  std::vector<v1::Section> needs;  // Earlier ones, which it reads.
};

const std::vector<ReportPart>& ReportParts() {
  static const auto* const parts = new std::vector<ReportPart>{
      {v1::SECTION_ENTRIES, WriteEntries, {"model", "hardware", "machine"}, {}},
      {v1::SECTION_WORKLOADS, WriteWorkloadTable, {"workloads"}, {}},
      {v1::SECTION_QUANTS,
       WriteQuantTable,
       {"recommended_quant", "quants", "quant_details"},
       {}},
      {v1::SECTION_CONTEXT_CURVE, WriteContextCurve, {"context_curve"}, {}},
      {v1::SECTION_TIMELINES,
       WriteTimelines,
       {"cold_timeline", "warm_timeline"},
       {}},
      {v1::SECTION_VERDICT,
       WriteVerdict,
       {"verdict", "summary", "tags"},
       {v1::SECTION_QUANTS}},
      {v1::SECTION_ASSUMPTIONS, WriteAssumptions, {"assumptions"}, {}},
      {v1::SECTION_LIMITS, WriteLimitingFactors, {"limits"}, {}},
      {v1::SECTION_COMMANDS, WriteCommands, {"commands", "command_notes"}, {}},
      {v1::SECTION_MORE_MODELS,
       WriteMoreModels,
       {"more_models", "more_model_notes"},
       {}},
      {v1::SECTION_IMPROVEMENTS,
       WriteImprovementsAndUpgrades,
       {"improvements"},
       {}},
      {v1::SECTION_UPGRADES,
       nullptr,
       {"upgrades", "upgrade_notes"},
       {v1::SECTION_IMPROVEMENTS}},
      {v1::SECTION_NEXT_STEP,
       WriteNextStep,
       {"next_step"},
       {v1::SECTION_COMMANDS, v1::SECTION_MORE_MODELS, v1::SECTION_UPGRADES}},
      {v1::SECTION_FAQ,
       WriteFaq,
       {"faq"},
       {v1::SECTION_ENTRIES, v1::SECTION_WORKLOADS, v1::SECTION_VERDICT,
        v1::SECTION_UPGRADES}},
  };
  return *parts;
}

}  // namespace

absl::Status CheckSections(const v1::EvaluateRequest& request) {
  if (request.sections().empty()) return absl::OkStatus();
  if (request.view() != v1::VIEW_UNSPECIFIED)
    return BadField("sections",
                    "they take the place of view; leave one of them out");
  if (std::ranges::all_of(request.sections(), [](int section) {
        return section != v1::SECTION_UNSPECIFIED &&
               v1::Section_IsValid(section);
      }))
    return absl::OkStatus();
  return BadField("sections", "each must name a part, such as SECTION_VERDICT");
}

void WriteReport(const Estimator& estimator, const Cell& cell,
                 const v1::EvaluateRequest& request, Report* report) {
  if (request.view() == v1::VIEW_BASIC) return;
  std::bitset<v1::Section_ARRAYSIZE> asked;
  for (const int section : request.sections()) asked.set(section);
  if (asked.none()) asked.set();
  auto needed = asked;
  for (const ReportPart& part : std::views::reverse(ReportParts())) {
    if (!needed[part.section]) continue;
    for (const v1::Section section : part.needs) needed.set(section);
  }
  const EvaluatedCell current = {estimator, cell, report->evaluation()};
  for (const ReportPart& part : ReportParts()) {
    if (needed[part.section] && part.write != nullptr)
      part.write(current, report);
  }
  for (const ReportPart& part : ReportParts()) {
    // What the request's own names gave rise to is in every view.
    if (asked[part.section] || part.section == v1::SECTION_ASSUMPTIONS)
      continue;
    for (const char* field : part.fields) {
      Report::GetReflection()->ClearField(
          report, Report::descriptor()->FindFieldByName(field));
    }
  }
}

}  // namespace fitmatrix
