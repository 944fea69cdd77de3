#include "server/cli/export/export_file.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <system_error>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "server/cli/terminal/whole_file.h"
#include "server/core/gzip_writer.h"

namespace fitmatrix {
namespace {

constexpr absl::string_view kGzipEnding = ".gz";

// In lower case, without the date or number of a rotated file, as in x.csv.1.
std::string WithoutRotation(const std::string& path) {
  std::string lower = absl::AsciiStrToLower(path);
  for (size_t dot = lower.rfind('.');
       dot != std::string::npos && dot + 1 < lower.size() &&
       absl::ascii_isdigit(lower[dot + 1]) && lower.substr(dot) != ".7z" &&
       lower.find_first_not_of("0123456789-_:tz", dot + 1) == std::string::npos;
       dot = lower.rfind('.'))
    lower.resize(dot);
  return lower;
}

bool IsGzipName(const std::string& path) {
  return absl::EndsWith(WithoutRotation(path), kGzipEnding);
}

// With its dot, and from before any .gz. The ".1-8b" of a model's name is none.
std::string EndingOf(const std::string& path) {
  const std::string lower = WithoutRotation(path);
  const absl::string_view name = absl::StripSuffix(lower, kGzipEnding);
  std::string ending(name.substr(std::min(name.rfind('.'), name.size())));
  const bool is_word =
      ending.size() > 1 &&
      std::all_of(ending.begin() + 1, ending.end(), absl::ascii_isalnum) &&
      (absl::ascii_isalpha(ending[1]) || ending == ".7z");
  return is_word ? ending : "";
}

bool IsAmong(absl::string_view ending,
             std::initializer_list<absl::string_view> endings) {
  return absl::c_linear_search(endings, ending);
}

absl::string_view FormatOfEnding(absl::string_view ending) {
  if (ending == ".csv") return "csv";
  if (IsAmong(ending, {".jsonl", ".ndjson", ".json"})) return "jsonl";
  return IsAmong(ending, {".txt", ".text", ".log", ".out"}) ? "table" : "";
}

// What to do in place of a file that no text could be taken for, or "".
absl::string_view RemedyForEnding(absl::string_view ending) {
  if (IsAmong(ending,
              {".parquet", ".pq", ".parq", ".arrow", ".feather", ".ipc", ".orc",
               ".avro", ".pkl", ".pickle", ".npy", ".npz", ".h5", ".hdf5"})) {
    return "the Python client in clients/python gives Parquet, Arrow and "
           "pandas, or write .csv or .csv.gz";
  }
  if (IsAmong(ending, {".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".numbers"}))
    return "write .csv, which a spreadsheet opens";
  if (IsAmong(ending, {".db", ".sqlite", ".sqlite3", ".duckdb"}))
    return "write .csv, and import that";
  if (IsAmong(ending, {".zst", ".zstd", ".bz2", ".xz", ".lz4", ".lzma", ".br",
                       ".zip", ".7z", ".tar", ".tgz", ".gzip", ".gz"})) {
    return "write .csv.gz or .jsonl.gz, or pipe --format=csv to the compressor";
  }
  return IsAmong(ending, {".pdf", ".docx"}) ? "write .csv or .txt" : "";
}

}  // namespace

void ExportFile::Declare(Flags& flags, absl::string_view usual) {
  flags.AddChoice(
      "--format", formats_,
      absl::StrCat("Default: the ending of --output, or else ", usual, "."),
      &format_);
  flags.Add("--output", "FILE",
            "Write them here, whole or not at all. A name that ends in .gz is "
            "compressed, and - is standard output.",
            &path_);
}

absl::StatusOr<std::string> ExportFile::ChooseFormat(
    absl::string_view usual) const {
  const std::string ending = EndingOf(path_);
  if (const absl::string_view remedy = RemedyForEnding(ending);
      !remedy.empty()) {
    return BadField("--output",
                    absl::StrCat("cannot write ", ending, " files; ", remedy));
  }
  if (!format_.empty()) return format_;
  const absl::string_view named = FormatOfEnding(ending);
  if (absl::c_linear_search(formats_, named)) return std::string(named);
  if (ending.empty() && !IsGzipName(path_)) return std::string(usual);
  return BadField(
      "--output",
      absl::StrCat(ending.empty() ? kGzipEnding : ending,
                   " names no format that can be written; use .csv or .jsonl, "
                   "with or without .gz, or give --format=",
                   absl::StrJoin(formats_, "|")));
}

absl::Status ExportFile::CheckBeside(absl::string_view flag,
                                     const std::string& path) const {
  const std::string ending = EndingOf(path);
  if (path == "-" || IsGzipName(path) || !RemedyForEnding(ending).empty() ||
      ending == ".csv")
    return BadField(flag, "it is plain JSON; give a file that ends in .json");
  std::error_code ignored;
  const auto place_of = [&](const std::string& name) {
    return std::filesystem::weakly_canonical(
        std::filesystem::absolute(name, ignored), ignored);
  };
  if (!is_standard_output() && place_of(path) == place_of(path_))
    return BadField(flag, "it would replace --output; give another file");
  if (!std::filesystem::is_directory(place_of(path).parent_path(), ignored) &&
      !std::filesystem::exists(path, ignored))
    return BadField(
        flag, absl::StrCat("the folder of ", Quoted(path), " does not exist"));
  return absl::OkStatus();
}

absl::Status ExportFile::Write(
    const Console& console,
    absl::FunctionRef<absl::Status(const Output&, TextSink)> fill) const {
  return WriteOutput(path_, console, [&](const Output& out) {
    if (!IsGzipName(path_))
      return fill(out, [&](absl::string_view text) { return out.Write(text); });
    GzipWriter gzip([&](absl::string_view bytes) { return out.Write(bytes); });
    RETURN_IF_ERROR(
        fill(out, [&](absl::string_view text) { return gzip.Write(text); }));
    return gzip.Finish();
  });
}

}  // namespace fitmatrix
