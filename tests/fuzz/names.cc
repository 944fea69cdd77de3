// Fuzzers for the names that people give to models and hardware.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "catalog/base/text_file.h"
#include "catalog/gguf_name.h"
#include "catalog/machine.h"
#include "catalog/machine_names.h"
#include "catalog/named_quant.h"
#include "catalog/named_repository.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/answer_faults.h"

namespace fitmatrix {
namespace {

// A model's name chooses the quant and the runtime, and reaches the commands.
void FuzzReportOn(const std::string& name) {
  v1::EvaluateRequest request;
  request.set_model(name);
  request.set_hardware("h100-sxm-80gb");
  request.add_sections(v1::SECTION_COMMANDS);
  const auto report = FuzzedEngine().Evaluate(request);
  Require(report.ok(), report.status().message());
  RequireNoFault(FaultInAnswer(*report, request));
}

void FuzzModelName(const std::string& name) {
  if (!IsUtf8(name)) return;
  Require(absl::StrContains(name, RepositoryInName(name)),
          "the repository is not in the name");
  Require(IsGgufPart(FirstGgufPart(name)) == IsGgufPart(name),
          "the first part is no part");
  const absl::StatusOr<int> index = BuiltIn().Find(EntryKind::kModel, name);
  RequireCleanMessage(index.status());
  Require(
      index.ok() == (BuiltIn().Candidates(EntryKind::kModel, name).size() == 1),
      "Find and Candidates disagree");
  if (!index.ok()) return;
  const std::optional<NamedQuant> quant =
      QuantInName(BuiltIn(), BuiltIn().contents().models(*index), name);
  Require(!quant || MayNameQuant(name), "MayNameQuant misses a quant");
  FuzzReportOn(name);
}

void FuzzMachineName(const std::string& name) {
  if (!IsUtf8(name)) return;
  const absl::StatusOr<NamedHardware> named = FindHardware(BuiltIn(), name);
  RequireCleanMessage(named.status());
  const v1::Machine* machine =
      named.ok() ? std::get_if<v1::Machine>(&*named) : nullptr;
  if (machine == nullptr) return;
  v1::Machine again = *machine;
  Require(!machine->id().empty() && CompleteMachine(BuiltIn(), again).ok(),
          "a machine is not valid");
}

}  // namespace

std::vector<Fuzzer> NameFuzzers() {
  return {
      {"model_name",
       FuzzModelName,
       {"Llama 3.1 8B", "llama3.1:8b-instruct-q8_0", "Qwen/Qwen3-32B-AWQ",
        "hf.co/unsloth/Qwen3-14B-GGUF:UD-Q4_K_XL", "qwen/qwen3-14b@q4km",
        "mlx-community/Qwen3-14B-4bit", "a/Qwen3-14B-exl2-4.65bpw",
        "/models/Qwen3-32B-Q8_0-00002-of-00003.gguf",
        "https://huggingface.co/a/gemma-3-12b-it-GGUF/blob/main/mmproj.gguf"}},
      {"machine_name",
       FuzzMachineName,
       {"2x RTX 3090 + dual T4, 64 GB of RAM", "no GPU + 32GB RAM", "g5.xlarge",
        "RTX 3090 (x2) + Ryzen 5 5600X + 2x32GB DDR5-6000",
        "Mac Studio M3 Ultra with 512GB RAM", "Tesla T4, 15360 MiB"}},
  };
}

}  // namespace fitmatrix
