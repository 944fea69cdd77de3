// Each row is read as a line (internal/fleet_line.h), lines are joined into
// machines (internal/fleet_joiner.h), and each machine is then named here.

#include "catalog/fleet.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/csv_records.h"
#include "catalog/base/status.h"
#include "catalog/base/table.h"
#include "catalog/base/text_file.h"
#include "catalog/internal/entry_names.h"
#include "catalog/internal/fleet_columns.h"
#include "catalog/internal/fleet_joiner.h"
#include "catalog/internal/fleet_line.h"
#include "catalog/internal/fleet_totals.h"
#include "catalog/machine.h"
#include "catalog/machine_names.h"

namespace fitmatrix {
namespace {

// Reads the rows of one table as machines.
class FleetReader {
 public:
  FleetReader(const Catalog& catalog, const Table& table,
              absl::string_view currency, FleetNaming naming)
      : catalog_(catalog),
        table_(table),
        currency_(currency),
        naming_(naming) {}

  absl::StatusOr<std::vector<v1::Machine>> Read(
      std::vector<std::string>* notes) && {
    constexpr size_t kMostNotes = 20;
    NoteIgnoredColumns();
    absl::StatusOr<std::vector<v1::Machine>> machines = ReadMachines();
    if (notes_.size() > kMostNotes) {
      const size_t hidden_count = notes_.size() - kMostNotes;
      notes_.resize(kMostNotes);
      notes_.push_back(absl::StrCat("notes not shown: ", hidden_count));
    }
    if (notes != nullptr)
      notes->insert(notes->end(), notes_.begin(), notes_.end());
    return machines;
  }

 private:
  void NoteIgnoredColumns() {
    if (const auto note = table_.IgnoredColumnsNote(
            [](absl::string_view each) { return !LabelKeyOf(each).empty(); })) {
      notes_.push_back(*note);
    }
    const FleetColumn counting = CountColumnOf(table_);
    for (const FleetColumn column : {kFleetNumberOf, kFleetCount}) {
      if (!table_.has(column) || column == counting) continue;
      notes_.push_back(absl::StrCat(
          "ignored the column ", Quoted(table_.heading(column)), ", since ",
          Quoted(table_.heading(counting)), " counts each machine's devices"));
    }
  }

  absl::StatusOr<std::vector<v1::Machine>> ReadMachines() {
    FleetJoiner joiner(table_, &notes_);
    FleetTotals totals(table_, currency_);
    for (const Table::Row& row : table_.rows()) {
      absl::StatusOr<FleetLine> line =
          ReadFleetLine(catalog_, table_, row, currency_, notes_);
      if (const auto label = totals.LabelOf(row, line.ok())) {
        notes_.push_back(
            absl::StrCat("line ", row.line, ": ignored ", Quoted(*label),
                         " as a row of totals; if it is a machine, rename it"));
        continue;
      }
      RETURN_IF_ERROR(line.status());
      RETURN_IF_ERROR(joiner.Add(*std::move(line)));
      if (joiner.machine_count() <= kMaxFleetMachines) continue;
      return BadLine(row.line,
                     absl::StrCat("there are more machines than the limit of ",
                                  kMaxFleetMachines));
    }
    std::vector<v1::Machine> machines;
    for (FleetLine& line : std::move(joiner).Finish(currency_)) {
      RETURN_IF_ERROR(Complete(line));
      GiveDistinctId(line.row->cells[kFleetId], line.machine);
      machines.push_back(std::move(line.machine));
    }
    if (!machines.empty()) return machines;
    return absl::InvalidArgumentError("there are no machines under the header");
  }

  // Completes the machine, under the file's name for it.
  absl::Status Complete(FleetLine& line) const {
    const Table::Row& row = *line.row;
    v1::Machine& machine = line.machine;
    const std::string& name = row.cells[NameColumnOf(table_)];
    if (!name.empty() || line.cell != FleetLine::Cell::kCatalogMachine) {
      machine.set_name(name);
      machine.clear_id();
    }
    RETURN_IF_ERROR(AtLine(row.line, CompleteMachine(catalog_, machine)));
    machine.clear_aliases();
    machine.clear_sources();
    if (!name.empty()) return absl::OkStatus();
    if (const std::string& id = row.cells[kFleetId];
        !id.empty() && id.size() <= kMaxIdBytes) {
      // Offers of the same parts differ in nothing else that a table shows.
      machine.set_name(absl::StrCat(machine.name(), " (", id, ")"));
    } else if (naming_ == FleetNaming::kByDevice &&
               line.cell == FleetLine::Cell::kDevice &&
               machine.devices_size() == 1) {
      machine.set_name(HardwareOf(catalog_, machine.devices(0)).name());
    }
    return absl::OkStatus();
  }

  void GiveDistinctId(const std::string& given, v1::Machine& machine) {
    const std::string stem = given.empty()                ? machine.id()
                             : given.size() > kMaxIdBytes ? IdFromName(given)
                                                          : given;
    machine.set_id(stem);
    for (int& copy = copies_by_id_[stem]; !ids_.insert(machine.id()).second;) {
      machine.set_id(absl::StrCat(stem, "-", ++copy + 1));
    }
  }

  const Catalog& catalog_;
  const Table& table_;
  const absl::string_view currency_;
  const FleetNaming naming_;
  std::vector<std::string> notes_;
  absl::flat_hash_set<std::string> ids_;
  absl::flat_hash_map<std::string, int> copies_by_id_;
};

// Whether a table with no header starts as nvidia-smi's output does: with a
// known device, or with any name and then a size in MiB.
bool LooksLikeDriverOutput(const Catalog& catalog, const Table& table) {
  if (table.rows().empty()) return false;
  const Table::Row& row = table.rows().front();
  const auto memory = table.Number(row, kFleetMemory, Unit::kGib);
  if (!memory.ok()) return false;
  if (memory->has_value()) return memory->value_or(0) >= 1;
  return !absl::IsNotFound(
      FindHardware(catalog, row.cells[kFleetName]).status());
}

}  // namespace

absl::StatusOr<std::vector<v1::Machine>> ParseFleet(
    const Catalog& catalog, absl::string_view text,
    std::vector<std::string>* notes, absl::string_view currency,
    FleetNaming naming) {
  std::vector<Column> columns = FleetColumns();
  const absl::StatusOr<Table> table = Table::Parse(text, columns);
  if (table.ok() && (table->has(kFleetDevice) || table->has(kFleetName))) {
    return FleetReader(catalog, *table, currency, naming).Read(notes);
  }
  columns[kFleetMemory].names = {"memory.total [MiB]"};
  const absl::StatusOr<Table> bare =
      Table::ParseWithoutHeader(text, columns, /*present_count=*/2);
  if (bare.ok() && LooksLikeDriverOutput(catalog, *bare)) {
    return FleetReader(catalog, *bare, currency, naming).Read(notes);
  }
  RETURN_IF_ERROR(table.status());
  return BadLine(table->header_line(), "the header has no column device");
}

}  // namespace fitmatrix
