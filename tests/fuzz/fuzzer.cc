#include "tests/fuzz/fuzzer.h"

#include <cstdlib>
#include <iostream>
#include <memory>

#include "catalog/load.h"
#include "tests/support/answer_faults.h"

namespace fitmatrix {
namespace {

const std::shared_ptr<const Catalog>& LoadedCatalog() {
  static const auto catalog = LoadCatalog().value();
  return catalog;
}

}  // namespace

void Require(bool holds, absl::string_view fault) {
  if (holds) return;
  std::cerr << "Fault: " << fault << "\n";
  std::abort();
}

void RequireNoFault(absl::string_view fault) { Require(fault.empty(), fault); }

void RequireCleanMessage(const absl::Status& status) {
  RequireNoFault(FaultInErrorText(status));
}

const Catalog& BuiltIn() { return *LoadedCatalog(); }

const Engine& FuzzedEngine() {
  static const auto engine = Engine::Create(LoadedCatalog());
  return *engine;
}

}  // namespace fitmatrix
