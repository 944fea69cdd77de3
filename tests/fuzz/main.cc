// One libFuzzer program for all the fuzzers.
//
//   fuzz                           lists them
//   fuzz CORPUS_DIR --fuzzer=gguf  writes seeds there, and fuzzes
//   fuzz --fuzzer=gguf FILE        replays one input

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/stubs/logging.h"
#include "oneapi/tbb/global_control.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/request_mutator.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace fitmatrix {
namespace {

Fuzzer chosen_fuzzer;

void ChooseFuzzer(const std::vector<absl::string_view>& arguments) {
  std::string names;
  for (const auto list : {FileFuzzers, NameFuzzers, RequestFuzzers}) {
    for (const Fuzzer& fuzzer : list()) {
      absl::StrAppend(&names, fuzzer.name, " ");
      const std::string flag = absl::StrCat("--fuzzer=", fuzzer.name);
      if (std::ranges::count(arguments, absl::string_view(flag)) > 0)
        chosen_fuzzer = fuzzer;
    }
  }
  if (chosen_fuzzer.run != nullptr) return;
  std::cout << names << "\n";
  std::exit(arguments.empty() ? EXIT_SUCCESS : EXIT_FAILURE);
}

void WriteSeeds(const std::filesystem::path& corpus) {
  if (!std::filesystem::is_directory(corpus)) return;
  for (size_t i = 0; i < chosen_fuzzer.seeds.size(); ++i)
    std::ofstream(corpus / absl::StrCat("seed-", i)) << chosen_fuzzer.seeds[i];
}

// Returns the new size of `data`.
size_t Mutate(uint8_t* data, size_t size, size_t max_size, uint32_t seed) {
  if (chosen_fuzzer.input_type == nullptr || seed % 4 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  const std::unique_ptr<google::protobuf::Message> request(
      chosen_fuzzer.input_type->New());
  if (!request->ParseFromArray(data, static_cast<int>(size))) request->Clear();
  RequestMutator(&BuiltIn().contents(), seed).ChangeFields(request.get());
  const std::string bytes = request->SerializeAsString();
  if (bytes.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::ranges::copy(bytes, data);
  return bytes.size();
}

}  // namespace
}  // namespace fitmatrix

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  // Threads would make an input's coverage differ from run to run.
  static const tbb::global_control one_thread(
      tbb::global_control::max_allowed_parallelism, 1);
  fitmatrix::ChooseFuzzer({*argv + 1, *argv + *argc});
  fitmatrix::WriteSeeds((*argv)[1]);
  // Protobuf logs each string that is not UTF-8.
  google::protobuf::SetLogHandler(nullptr);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return fitmatrix::Mutate(data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fitmatrix::chosen_fuzzer.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
