// What the fuzzers are made of, and share.

#ifndef FITMATRIX_TESTS_FUZZ_FUZZER_H_
#define FITMATRIX_TESTS_FUZZ_FUZZER_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "catalog/catalog.h"
#include "engine/engine.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

struct Fuzzer {
  absl::string_view name;
  void (*run)(const std::string& input);
  std::vector<std::string> seeds;
  // Set where the input is a serialized message of this one's type. Most
  // changes are then made to its fields, since few bytes can change and parse.
  const google::protobuf::Message* input_type = nullptr;
};

std::vector<Fuzzer> FileFuzzers();
std::vector<Fuzzer> NameFuzzers();
std::vector<Fuzzer> RequestFuzzers();

// These print the fault and abort, which makes libFuzzer save the input.
void Require(bool holds, absl::string_view fault);
void RequireNoFault(absl::string_view fault);
void RequireCleanMessage(const absl::Status& status);

// The built-in catalog and its engine, each made at its first use.
const Catalog& BuiltIn();
const Engine& FuzzedEngine();

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_FUZZ_FUZZER_H_
