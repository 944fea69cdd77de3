#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/load.h"
#include "engine/quality/blend.h"
#include "engine/quality/quality_index.h"
#include "google/protobuf/text_format.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/terminal/whole_file.h"

namespace fitmatrix {
namespace {

// Returns comments on how well the benchmarks agree.
std::string QualityErrorsText(const std::vector<LinkedBenchmark>& links,
                              const std::vector<double>& held_out_errors) {
  std::string text;
  if (!links.empty()) {
    text = "# Models  Error  Benchmark (linked through that many models)\n";
  }
  for (const LinkedBenchmark& linked : links) {
    absl::StrAppendFormat(&text, "# %6d %6.1f  %s\n", linked.model_count,
                          linked.error, Quoted(linked.name));
  }
  if (const size_t count = held_out_errors.size(); count > 0) {
    absl::StrAppendFormat(
        &text,
        "# A model's other scores miss its measured anchor score by %.1f "
        "points at the\n# median and %.1f at the 90th percentile (%s).\n",
        held_out_errors[count / 2], held_out_errors[count * 9 / 10],
        PluralText(std::ssize(held_out_errors), "model"));
  }
  return text;
}

// A model a line, so that a refit is easy to review.
std::string QualityOverlayText(const v1::CatalogFile& overlay,
                               const std::string& comments) {
  std::string text = absl::StrCat(
      "# proto-file: fitmatrix/v1/catalog_file.proto\n"
      "# proto-message: fitmatrix.v1.CatalogFile\n"
      "#\n"
      "# Written by `fitmatrix quality`, from the scores that `sources` "
      "credits.\n",
      comments, "\nformat_version: 1\n\n");
  if (overlay.has_quality_prior()) {
    // Zeros are spelled out, since an overlay keeps the terms that it omits.
    const v1::QualityPrior& prior = overlay.quality_prior();
    absl::StrAppend(
        &text, "quality_prior {\n  intercept: ", prior.intercept(),
        "\n  per_parameter_doubling: ", prior.per_parameter_doubling(),
        "\n  per_active_parameter_doubling: ",
        prior.per_active_parameter_doubling(),
        "\n  per_year: ", prior.per_year(),
        "\n  reasoning_bonus: ", prior.reasoning_bonus(), "\n}\n\n");
  }
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseShortRepeatedPrimitives(true);
  printer.SetUseUtf8StringEscaping(true);
  for (const v1::Model& model : overlay.models()) {
    std::string fields;
    printer.PrintToString(model, &fields);
    absl::StrAppend(&text, "models { ", fields, "}\n");
  }
  return text;
}

// Returns what `parse` makes of a file, whose path starts its notes and error.
template <typename Parsed>
absl::StatusOr<Parsed> ParseQualityFile(
    absl::StatusOr<Parsed> (*parse)(absl::string_view, const Catalog&,
                                    std::vector<std::string>&),
    const std::string& path, const Catalog& catalog, const Console& console) {
  ASSIGN_OR_RETURN(const std::string csv, ReadTextFile(path));
  std::vector<std::string> notes;
  absl::StatusOr<Parsed> parsed = parse(csv, catalog, notes);
  for (const std::string& note : notes) console.Note(path + ": " + note);
  RETURN_IF_ERROR(InField(path, parsed.status()));
  return parsed;
}

class QualityCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {"quality",
            "Turn benchmark scores into quality indices, as an overlay.",
            {"quality mine.csv --output=overlay/quality.textproto",
             "quality private.csv --blend --output=blend.csv",
             "quality public.csv --base=blend.csv --output=quality.textproto"}};
  }

  void Declare(Flags& flags) override {
    flags
        .Add(
            "FILE", "",
            "A CSV with the columns model, benchmark and score, and perhaps "
            "date and variant. Each version of a benchmark needs its own name.",
            &scores_path_)
        .required = true;
    flags.Add("--benchmarks", "FILE",
              "A CSV that says which benchmark sets the scale and which are "
              "for code. Default: the built-in one.",
              &benchmarks_path_);
    flags.AddSwitch("--replace",
                    "Ignore the catalog's indices, and refit the estimate for "
                    "models with no scores.",
                    &replace_);
    flags.AddSwitch("--blend",
                    "Write a CSV of each model's mean ratings instead, for "
                    "scores that may not be published. Implies --replace.",
                    &blend_);
    flags.Add("--base", "FILE",
              "Start from this output of --blend. Implies --replace.",
              &base_path_);
    flags.Add("--output", "FILE", "Write it here, whole or not at all.",
              &output_);
    AddCatalogFlag(flags, &overlay_dirs_);
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const BenchmarkTable benchmarks, ReadBenchmarks());
    ASSIGN_OR_RETURN(const auto catalog, LoadCatalog(overlay_dirs_));
    ASSIGN_OR_RETURN(
        const BenchmarkScores scores,
        ParseQualityFile(ParseScores, scores_path_, *catalog, console));
    for (const auto& [name, by_model] : scores) {
      if (benchmarks.by_name.contains(name)) continue;
      console.Note(
          absl::StrCat(scores_path_, ": ", Quoted(name),
                       " is not in --benchmarks, so it counts as general"));
    }
    EvidenceByModel earlier;
    if (!base_path_.empty()) {
      ASSIGN_OR_RETURN(
          earlier, ParseQualityFile(ParseBlend, base_path_, *catalog, console));
    } else if (!Replaces()) {
      earlier = CatalogEvidence(catalog->contents(), benchmarks.anchor);
    }
    const absl::StatusOr<QualityEvidence> evidence =
        GatherEvidence(benchmarks, scores, std::move(earlier));
    RETURN_IF_ERROR(InField(scores_path_, evidence.status()));
    for (const std::string& note : evidence->notes) {
      console.Note(scores_path_ + ": " + note);
    }
    ASSIGN_OR_RETURN(
        const std::string text,
        OutputText(*catalog, evidence->by_model,
                   QualityErrorsText(evidence->linked,
                                     HeldOutIndexErrors(benchmarks, scores))));
    return WriteOutput(output_, console,
                       [&](const Output& out) { return out.Write(text); });
  }

 private:
  bool Replaces() const { return replace_ || blend_ || !base_path_.empty(); }

  absl::StatusOr<BenchmarkTable> ReadBenchmarks() const {
    if (benchmarks_path_.empty()) {
      return ParseBenchmarks(BuiltInBenchmarksCsv());
    }
    ASSIGN_OR_RETURN(const std::string csv, ReadTextFile(benchmarks_path_));
    absl::StatusOr<BenchmarkTable> benchmarks = ParseBenchmarks(csv);
    RETURN_IF_ERROR(InField(benchmarks_path_, benchmarks.status()));
    return benchmarks;
  }

  absl::StatusOr<std::string> OutputText(const Catalog& catalog,
                                         const EvidenceByModel& evidence,
                                         const std::string& comments) const {
    if (blend_) {
      return absl::StrCat("# Written by `fitmatrix quality --blend`.\n",
                          comments, BlendCsv(catalog, evidence));
    }
    ASSIGN_OR_RETURN(const v1::CatalogFile overlay,
                     (Replaces() ? ReplaceQualityIndex : UpdateQualityIndex)(
                         catalog.contents(), evidence));
    // Credits are the user's text, and may be more than an entry can hold.
    for (v1::Model model : overlay.models()) {
      model.set_parameter_count(1'000'000'000);
      if (const auto valid = catalog.Complete(model); !valid.ok()) {
        return BadField(
            model.id(),
            absl::StrCat(valid.status().message(),
                         "; use fewer or shorter credits, with --benchmarks"));
      }
    }
    return QualityOverlayText(overlay, comments);
  }

  std::string scores_path_;
  std::string benchmarks_path_;
  std::string base_path_;
  bool replace_ = false;
  bool blend_ = false;
  std::string output_;
  std::vector<std::string> overlay_dirs_;
};

}  // namespace

std::unique_ptr<Command> NewQualityCommand() {
  return std::make_unique<QualityCommand>();
}

}  // namespace fitmatrix
