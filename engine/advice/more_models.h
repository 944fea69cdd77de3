// Finds the best other models for a cell's hardware and workload.

#ifndef FITMATRIX_ENGINE_ADVICE_MORE_MODELS_H_
#define FITMATRIX_ENGINE_ADVICE_MORE_MODELS_H_

#include <cstdint>
#include <vector>

#include "engine/advice/cell_cache.h"
#include "engine/advice/findings.h"
#include "engine/answer/estimator.h"
#include "engine/request/cell.h"

namespace fitmatrix {

// The length of the list.
inline constexpr int kMoreModelsCount = 10;
// One publisher's sizes and generations are different families, but a list
// that holds little else gives no choice.
inline constexpr int kMostModelsOfOnePublisher = 4;

// Shares work between the cells that it is asked about. Not thread-safe.
class ModelFinder {
 public:
  // `estimator` must outlive it.
  explicit ModelFinder(const Estimator* estimator);

  // Appends the catalog's best models, each at its recommended quant and at a
  // usable speed, with no need of an unstated host: one of each family, and
  // none of the family of `cell`'s own. They inherit every option of `cell` but
  // its placement.
  void Find(const Cell& cell,
            google::protobuf::RepeatedPtrField<v1::Evaluation>* out);

  // Where the cell states no host, says which models a larger one would add.
  void NoteLargerHost(const Cell& cell, Findings* notes);

 private:
  // What an entry's score is. None is above the one before.
  enum class Stage : uint8_t {
    kCeiling,
    kEstimated,
    kRecommended,  // That of the model's recommended quant.
  };

  // A model at a quant.
  struct Entry {
    float score = 0;
    Stage stage = Stage::kCeiling;
    int model = 0;
    int quant = 0;
    float offloaded_gib = 0;  // The host memory that it takes, under offload.
  };
  // What holds for every device.
  struct Ceilings {
    std::vector<float> by_model_and_quant;
    std::vector<Entry> models;  // Each one's highest, the highest first.
  };

  Ceilings ComputeCeilings(Cell cell) const;
  // Takes `entry` to its next stage, and returns whether it is still of use.
  bool Refine(Cell& cell, Entry& entry) const;
  std::vector<Entry> Search(Cell cell);
  // REQUIRES: `cell` is from ForOtherModels().
  std::vector<Entry> ListFor(const Cell& cell, const v1::Model& own);

  const Estimator* estimator_;
  // By model: a small number for its family, and one for its publisher.
  std::vector<int> family_;
  std::vector<int> publisher_;
  CellCache<Ceilings> ceilings_;
  CellCache<std::vector<Entry>> lists_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_MORE_MODELS_H_
