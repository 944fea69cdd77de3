// The cells that a matrix request spans.

#ifndef FITMATRIX_ENGINE_SWEEP_GRID_H_
#define FITMATRIX_ENGINE_SWEEP_GRID_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/answer/estimator.h"
#include "engine/request/cell.h"
#include "engine/request/custom_entries.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// What counts towards max_axis_names: a machine is one entry, and each custom
// device in it another.
int64_t EntryCountOf(
    const google::protobuf::RepeatedPtrField<v1::Machine>& machines);

// A position on every axis but hardware: the cells that share a model's terms.
struct GridLine {
  uint32_t model = 0;
  uint32_t quant = 0;
  uint32_t workload = 0;
  uint32_t count = 0;
};

// Cells are numbered by model, hardware, quant, workload, then device count.
struct Grid {
  // Resolves the axes and options of `request`. The error names the field, and
  // lists every name that is at fault.
  static absl::StatusOr<Grid> Create(std::shared_ptr<const Estimator> estimator,
                                     const v1::EvaluateMatrixRequest& request,
                                     int64_t max_axis_names);

  // Families lie along the axis of models.
  int64_t AxisSize(v1::Axis axis) const;
  int64_t cell_count() const;

  // Whether the request asks for `line`: not if its model's name or file gives
  // only other quants.
  bool Wants(const GridLine& line) const {
    return wanted_quants.empty() || wanted_quants[line.model][line.quant];
  }

  // The index of `line`'s cell on the first machine, and the step to the
  // next's.
  uint64_t FirstIndex(const GridLine& line) const;
  uint64_t hardware_stride() const {
    return quants.size() * workloads.size() * device_counts.size();
  }

  // Points `cell`, a copy of the prototype, at `line`.
  void MoveTo(const GridLine& line, Cell* cell) const;

  // The same for one cell.
  void MoveTo(uint64_t index, Cell* cell) const;

  // Where that cell is on three of the axes.
  size_t ModelPositionOf(uint64_t index) const {
    return index / hardware_stride() / machines.size();
  }
  size_t MachinePositionOf(uint64_t index) const {
    return index / hardware_stride() % machines.size();
  }
  size_t CountPositionOf(uint64_t index) const {
    return index % device_counts.size();
  }

  std::shared_ptr<const Estimator> estimator;
  std::vector<const PreparedModel*> models;
  std::vector<const PreparedMachine*> machines;  // The hardware axis.
  std::vector<int> quants;
  // By position in `models`, then in `quants`. Empty if all are wanted.
  std::vector<std::vector<bool>> wanted_quants;
  std::vector<int> workloads;
  // For bare devices. There is just one where any machine has its own count.
  std::vector<int32_t> device_counts;
  Cell prototype;  // With the options and buyer that every cell shares.
  std::vector<CustomEntries> custom;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_GRID_H_
