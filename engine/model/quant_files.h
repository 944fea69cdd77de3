// The files that a model comes in: for each quant and format, whether it is
// offered, whether one is published, and its size.

#ifndef FITMATRIX_ENGINE_MODEL_QUANT_FILES_H_
#define FITMATRIX_ENGINE_MODEL_QUANT_FILES_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/model/dimensions.h"
#include "engine/model/quant_mix.h"
#include "engine/model/tensors.h"
#include "engine/model/weights.h"
#include "fitmatrix/v1/catalog_file.pb.h"

namespace fitmatrix {

// A model at one quant in one file format.
struct ModelFile {
  enum class Offer : uint8_t {
    kOffered,
    kNotInFormat,           // The format has no such quant.
    kNeedsExperts,          // The quant is for models with experts.
    kNoSmallerThanRelease,  // The model was released in 4 bits.
  };
  bool offered() const { return offer == Offer::kOffered; }

  Offer offer = Offer::kNotInFormat;
  bool published = false;  // Whether one was seen to exist.
  Weights weights;  // Meaningless if the format or the model has no such quant.
};

// A model at one quant.
struct QuantFiles {
  PerFormat<ModelFile> files;
  // The GGUF file of Ollama's own library, where that is known to differ.
  ModelFile ollama_file;
  // The share of the model's quality that is kept: all, at the quant that it
  // was released in.
  float retention = 1;

  // These two are over the formats that are offered, for quick bounds.
  bool published = false;
  // The least that devices and host must hold. Infinite if none is offered.
  float least_loaded_gib = 0;
};

// Returns the files of `model` at each of `catalog`'s quants. `dimensions`
// and `tensors` are those of `layout`, which is the model's own or a typical
// one.
std::vector<QuantFiles> ListQuantFiles(const v1::CatalogFile& catalog,
                                       const QuantMixes& mixes,
                                       const v1::Model& model,
                                       const v1::Layout& layout,
                                       const Dimensions& dimensions,
                                       absl::Span<const TensorGroup> tensors);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_MODEL_QUANT_FILES_H_
