// The catalog's runtimes with every name looked up, so that no cell compares
// strings.
//
// A runtime is a program that users start. An engine is a runtime that does its
// own work; a front end hands the work to an engine. A backend is the interface
// through which an engine drives a device, such as CUDA or Metal.

#ifndef FITMATRIX_ENGINE_RUNTIME_RUNTIME_RULES_H_
#define FITMATRIX_ENGINE_RUNTIME_RUNTIME_RULES_H_

#include <string>
#include <vector>

#include "catalog/index_of_id.h"
#include "engine/runtime/speed_constants.h"
#include "engine/runtime/speed_profiles.h"
#include "fitmatrix/v1/catalog_file.pb.h"

namespace fitmatrix {

// Runtimes and quants are indices into the catalog's lists.
struct RuntimeRules {
  // `contents` must be validated, and outlive this.
  explicit RuntimeRules(const v1::CatalogFile& contents);

  // How an engine takes one quant.
  struct QuantRule {
    bool loads = false;  // Whether its file format has the quant at all.
    // Into its v1::EngineRules.quants, or kNoIndex if any device will do.
    int support = kNoIndex;
  };

  // What `engine` says of `quant`, which is empty if any device will do.
  const v1::QuantSupport& SupportOf(int engine, int quant) const {
    const int index = quants[engine][quant].support;
    return index == kNoIndex ? v1::QuantSupport::default_instance()
                             : catalog.runtimes(engine).rules().quants(index);
  }

  const v1::CatalogFile& catalog;
  // Those of every architecture, each once.
  std::vector<std::string> backends;
  // By runtime: the engines that do its work. An engine's is itself.
  std::vector<std::vector<int>> engines;
  // By engine, then quant.
  std::vector<std::vector<QuantRule>> quants;
  // By quant: the runtimes to try when a request names none.
  std::vector<std::vector<int>> default_runtimes;
  // By tensor type: the constant that gives the work to unpack one weight, or
  // null if there is none.
  std::vector<SpeedConstantField> unpack_flops;
  SpeedProfiles profiles;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_RUNTIME_RUNTIME_RULES_H_
