// A fuzzer for each parser of users' files.

#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "catalog/base/number.h"
#include "catalog/base/table.h"
#include "catalog/base/text_file.h"
#include "catalog/catalog.h"
#include "catalog/fleet.h"
#include "catalog/import/describe.h"
#include "catalog/internal/overlays.h"
#include "catalog/machine.h"
#include "engine/calibrate/measurements.h"
#include "engine/quality/blend.h"
#include "engine/quality/quality_index.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "server/cli/commands/pairings_file.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/import/sample_configs.h"
#include "tests/import/sample_gguf.h"
#include "tests/import/soundness.h"

namespace fitmatrix {
namespace {

void FuzzDescription(const v1::DescribeModelRequest& request) {
  const absl::StatusOr<v1::Model> model = DescribeModel(request);
  RequireNoFault(FindUnsoundness(model));
  RequireCleanMessage(model.ok() ? BuiltIn().Complete(*model).status()
                                 : model.status());
}

// Each further "GGUF" starts another part.
void FuzzGguf(const std::string& input) {
  v1::DescribeModelRequest request;
  size_t end = input.find("GGUF", 1);
  request.set_gguf_header(input.substr(0, end));
  while (end != std::string::npos) {
    const size_t start = std::exchange(end, input.find("GGUF", end + 1));
    request.add_gguf_part_headers(input.substr(start, end - start));
  }
  FuzzDescription(request);
}

void FuzzConfig(const std::string& input) {
  v1::DescribeModelRequest request;
  request.set_config_json(input);
  FuzzDescription(request);
}

void FuzzText(const std::string& input) {
  RequireCleanMessage(absl::InvalidArgumentError(Quoted(input)));
  const absl::StatusOr<std::string> text = DecodeText(input);
  RequireCleanMessage(text.status());
  if (!text.ok()) return;
  Require(IsUtf8(*text), "decoded text is not UTF-8");
  Require(DecodeText(*text) == text, "decoding twice changes the text");
}

void FuzzTable(const std::string& input) {
  const Column columns[] = {{.names = {"id", "name"}, .required = true},
                            {.names = {"value"}}};
  const absl::StatusOr<Table> table = Table::Parse(input, columns);
  RequireCleanMessage(table.status());
  if (!table.ok()) return;
  for (const Table::Row& row : table->rows()) {
    RequireCleanMessage(table->Integer(row, 1, 0, 1000).status());
    for (const Unit unit : {Unit::kNone, Unit::kPrice, Unit::kGib,
                            Unit::kGbPerSecond, Unit::kTeraOps, Unit::kWatts}) {
      const auto number = table->Number(row, 1, unit);
      RequireCleanMessage(number.status());
      Require(!number.ok() || std::isfinite(number->value_or(0)),
              "a number is not finite");
    }
  }
}

void FuzzFleet(const std::string& input) {
  const auto machines = ParseFleet(BuiltIn(), input);
  RequireCleanMessage(machines.status());
  if (!machines.ok()) return;
  for (v1::Machine machine : *machines) {
    Require(!machine.id().empty() && CompleteMachine(BuiltIn(), machine).ok(),
            "a machine is not valid");
  }
}

void FuzzPairings(const std::string& input) {
  const absl::StatusOr<std::string> text = DecodeText(input);
  if (!text.ok()) return;
  const absl::StatusOr<PairingsFile> file = ParsePairings(*text, {});
  // Only the command line sees this error, and it cleans whatever it prints.
  if (absl::IsInvalidArgument(file.status())) return;
  Require(file.ok(), file.status().message());
  for (const Pairing& pairing : file->pairings) {
    // Parsing fails on a string that is not UTF-8.
    Require(v1::EvaluateRequest().ParseFromString(
                pairing.request.SerializeAsString()),
            "a request cannot be sent");
  }
}

void FuzzMeasurements(const std::string& input) {
  const auto measurements = ParseMeasurements(input, "file");
  RequireCleanMessage(measurements.status());
  if (!measurements.ok()) return;
  for (const Measurement& each : *measurements)
    Require(std::isfinite(each.value) && each.value > 0,
            "a result is no number");
}

// The input is tried as each of the three files of `fitmatrix quality`.
void FuzzScores(const std::string& input) {
  static const BenchmarkTable benchmarks =
      ParseBenchmarks(BuiltInBenchmarksCsv()).value();
  std::vector<std::string> notes;
  RequireCleanMessage(ParseBenchmarks(input).status());
  RequireCleanMessage(ParseBlend(input, BuiltIn(), notes).status());
  const auto scores = ParseScores(input, BuiltIn(), notes);
  RequireCleanMessage(scores.status());
  if (!scores.ok()) return;
  const v1::CatalogFile& contents = BuiltIn().contents();
  const auto evidence = GatherEvidence(
      benchmarks, *scores, CatalogEvidence(contents, benchmarks.anchor));
  RequireCleanMessage(evidence.status());
  if (!evidence.ok()) return;
  RequireCleanMessage(
      UpdateQualityIndex(contents, evidence->by_model).status());
}

// The rules, and few enough entries that a catalog is quick to make.
v1::CatalogFile SmallContents() {
  v1::CatalogFile contents = BuiltIn().contents();
  contents.mutable_models()->DeleteSubrange(1, contents.models_size() - 1);
  contents.mutable_hardware()->DeleteSubrange(1, contents.hardware_size() - 1);
  contents.clear_machines();
  contents.mutable_models(0)->set_id("old");
  contents.mutable_hardware(0)->set_id("old");
  return contents;
}

template <OverlayFormat kFormat>
void FuzzOverlay(const std::string& input) {
  static const v1::CatalogFile base = SmallContents();
  const absl::StatusOr<std::string> text = DecodeText(input);
  if (!text.ok()) return;
  v1::CatalogFile contents = base;
  Overlays overlays(&contents);
  const absl::Status applied = overlays.Apply("overlay", kFormat, *text);
  RequireCleanMessage(applied);
  if (!applied.ok()) return;
  const auto catalog = Catalog::Create(std::move(contents));
  if (!catalog.ok()) RequireCleanMessage(overlays.Locate(catalog.status()));
}

}  // namespace

std::vector<Fuzzer> FileFuzzers() {
  return {
      {"gguf",
       FuzzGguf,
       {HybridGguf().Bytes(), DenseGguf("llama4").Bytes(),
        DenseGguf("novel").Set("attention.key_length_mla", 8).Bytes(),
        DenseGguf().Set("split.count", 2).Bytes() +
            SampleGguf().Set("split.count", 2).Set("split.no", 1).Bytes()}},
      {"config",
       FuzzConfig,
       {TinyConfig("novel"), LatentExpertConfig(), OnePartLayersConfig(),
        SharedCacheConfig(), CompressedCacheConfig()}},
      {"text",
       FuzzText,
       {"\xef\xbb\xbfone\r\ntwo\x80",
        std::string("\xff\xfeo\0\x3d\xd8\0\xde\n\0", 10),
        std::string("\0\0\xfe\xff\0\0\0o", 8)}},
      {"table",
       FuzzTable,
       {"Prices\nID,Value (USD)\n\"a, \"\"b\"\"\",\"$1,599.50\"\n\n",
        "name;value\r\na;1.599,00\r\nb;3,35 TB/s\r\nc;24 GB\r\n"}},
      {"fleet",
       FuzzFleet,
       {"name,device,count,price\nlab,RTX 4090,2x,$1599\n",
        "name, memory.total [MiB]\nNVIDIA GeForce RTX 4060 Ti, 16380 MiB\n"}},
      {"pairings",
       FuzzPairings,
       {"model,gpu,context,file_gib,mode,flash_attention,traffic\n"
        "qwen3:8b,T4,32k,4.5 GB,scale-out,off,on\n",
        R"({"model": "a", "hardware": "b", "options": {"concurrency": 2}})"}},
      {"measurements",
       FuzzMeasurements,
       {"model,hardware,quant,metric,output_tokens,tokens_per_second\na,b,c,"
        "decode,8,40\n",
        "model,hardware,quant,concurrency,prompt_tokens,output_tokens,tpot_"
        "ms\na,b,c,4,9,9,20\n",
        R"({"model_id": "a", "hardware": "b", "quant": "c", "completed": 2,
            "total_input_tokens": 8, "total_output_tokens": 8,
            "max_concurrency": 2, "mean_ttft_ms": 90, "mean_tpot_ms": 9})"}},
      {"scores",
       FuzzScores,
       {"model,benchmark,score,date\nqwen3:0.6b,b,1,2026\nqwen3:1.7b,b,2,\n"
        "qwen3:8b,b,3,\nqwen3:14b,b,4,\nqwen3:32b,b,5,\n",
        "model,index,error,credits\nqwen3:8b,40,2,a + b\n",
        "benchmark,use,top_score,power,error,estimate_error\n"
        "a,anchor,60,1,2,4\nb,code\n"}},
      {"overlay_textproto",
       FuzzOverlay<OverlayFormat::kTextproto>,
       {R"(format_version: 1 models { id: "old" name: "Older" aliases: ["a"] }
           models { id: "new" parameter_count: 7000000000 }
           hardware { id: "new" memory_gib: 24 bandwidth_gb_per_second: 900 })"}},
      {"overlay_json",
       FuzzOverlay<OverlayFormat::kJson>,
       {R"({"formatVersion": 1,
            "models": [{"id": "new", "parameterCount": "7000000000",
                        "capabilities": ["CAPABILITY_CHAT"]}],
            "hardware": [{"id": "old", "memory_gib": 2.5e1, "name": null}]})"}},
      {"overlay_csv",
       FuzzOverlay<OverlayFormat::kCsv>,
       {"id,price_usd\nold,\"$1,599\"\n",
        "id;vendor;memory_gib;bandwidth_gb_per_second\nnew;AMD;24 GB;1,5 "
        "TB/s\n"}},
  };
}

}  // namespace fitmatrix
