#include "catalog/internal/name_parts.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "catalog/base/name_key.h"
#include "catalog/base/typed_value.h"
#include "catalog/internal/pattern.h"

namespace fitmatrix {
namespace {

constexpr absl::string_view kGap = " \t-_";
constexpr absl::string_view kCountDigits = "0123456789";

absl::string_view WithoutGaps(absl::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kGap), text.size()));
  return text.substr(0, text.find_last_not_of(kGap) + 1);
}

bool NamesDevice(const Catalog& catalog, absl::string_view name) {
  return !catalog.Candidates(EntryKind::kHardware, name).empty();
}

struct CountedName {
  absl::string_view name;
  std::optional<int> count;
};

// No count has more than 3 digits, so that the "5950x" of a processor is none.
std::optional<int> ReadShortCount(absl::string_view digits) {
  int count = 0;
  if (digits.size() > 3 || !absl::SimpleAtoi(digits, &count))
    return std::nullopt;
  return count;
}

// Reads "2x NAME" and "dual NAME".
CountedName SplitLeadingCount(absl::string_view text) {
  static constexpr std::pair<absl::string_view, int> kCountWords[] = {
      {"single", 1}, {"dual", 2}, {"two", 2}, {"triple", 3}, {"three", 3},
      {"quad", 4},   {"four", 4}, {"six", 6}, {"eight", 8}};
  const size_t word_end = std::min(text.find_first_of(kGap), text.size());
  for (const auto& [word, count] : kCountWords) {
    if (text.substr(0, word_end) == word)
      return {WithoutGaps(text.substr(word_end)), count};
  }
  const size_t lead =
      std::min(text.find_first_not_of(kCountDigits), text.size());
  const std::optional<int> count = ReadShortCount(text.substr(0, lead));
  absl::string_view rest = WithoutGaps(text.substr(lead));
  if (!count || !absl::ConsumePrefix(&rest, "x")) return {text};
  return {WithoutGaps(rest), count};
}

// Reads "NAME x2", "NAMEx2", "NAME (x2)" and "NAME (2x)".
CountedName SplitTrailingCount(const Catalog& catalog, absl::string_view text) {
  if (const size_t open = text.rfind('(');
      open != absl::string_view::npos && absl::EndsWith(text, ")")) {
    absl::string_view inside = text.substr(open + 1, text.size() - open - 2);
    const bool times =
        absl::ConsumePrefix(&inside, "x") || absl::ConsumeSuffix(&inside, "x");
    const std::optional<int> count = ReadShortCount(inside);
    if (!times || !count) return {text};
    return {WithoutGaps(text.substr(0, open)), count};
  }
  const size_t tail = text.find_last_not_of(kCountDigits) + 1;
  const std::optional<int> count = ReadShortCount(text.substr(tail));
  const absl::string_view with_x = WithoutGaps(text.substr(0, tail));
  absl::string_view rest = with_x;
  if (!count || !absl::ConsumeSuffix(&rest, "x")) return {text};
  // With no gap, the x may be the name's own, as in "MI250X2".
  const bool sure =
      WithoutGaps(rest) != rest ||
      (NamesDevice(catalog, rest) && !NamesDevice(catalog, with_x));
  return sure ? CountedName{WithoutGaps(rest), count} : CountedName{text};
}

// Reads "3090s" as 3090, but not "4080s", which is short for 4080 Super too.
absl::string_view WithoutPlural(const Catalog& catalog,
                                absl::string_view name) {
  absl::string_view stem = name;
  const bool plural = !NamesDevice(catalog, name) &&
                      absl::ConsumeSuffix(&stem, "s") &&
                      NamesDevice(catalog, stem) &&
                      !NamesDevice(catalog, absl::StrCat(stem, " super"));
  return plural ? stem : name;
}

CountedName SplitCount(const Catalog& catalog, absl::string_view text) {
  if (NamesDevice(catalog, text)) return {text};
  CountedName counted = SplitLeadingCount(text);
  if (!counted.count) counted = SplitTrailingCount(catalog, text);
  if (counted.count > 1) counted.name = WithoutPlural(catalog, counted.name);
  return counted;
}

// Removes one word about memory from the end of `text`, and returns whose it
// says that the memory is.
std::optional<WrittenMemory::Owner> ConsumeMemoryWord(absl::string_view& text) {
  using enum WrittenMemory::Owner;
  // A word comes before any other that it ends with.
  static constexpr std::pair<absl::string_view, WrittenMemory::Owner> kWords[] =
      {{"vram", kDevice},  {"video", kDevice},  {"gpu", kDevice},
       {"ram", kHost},     {"system", kHost},   {"host", kHost},
       {"unified", kHost}, {"memory", kUnsaid}, {"ecc", kUnsaid},
       {"of", kUnsaid},    {"gddr", kDevice},   {"lpddr", kHost},
       {"ddr", kHost}};
  // A kind of memory has a generation and a speed after it: "ddr5-6000".
  const absl::string_view unrated = absl::StripSuffix(text, "mhz");
  const absl::string_view kind =
      unrated.substr(0, unrated.find_last_not_of("0123456789x -") + 1);
  for (const auto& [word, owner] : kWords) {
    absl::string_view rest = absl::EndsWith(word, "ddr") ? kind : text;
    if (!absl::ConsumeSuffix(&rest, word)) continue;
    text = WithoutGaps(rest);
    return owner;
  }
  return std::nullopt;
}

NamePart ReadNamePart(const Catalog& catalog, absl::string_view text,
                      NamePart::Joint joint) {
  NamePart part = {.joint = joint, .text = std::string(text)};
  const std::string key = NameKey(text);
  if (key == "nogpu" || key == "nographicscard" || key == "cpuonly") {
    part.kind = NamePart::Kind::kNoGpu;
  } else if (key == "cpu" && !NamesDevice(catalog, text)) {
    part.kind = NamePart::Kind::kAnyProcessor;
  } else if (const auto memory = ReadWrittenMemory(text);
             memory && !NamesDevice(catalog, text)) {  // A 5600G is no size.
    part.kind = NamePart::Kind::kMemory;
    part.memory = *memory;
  } else {
    const CountedName counted = SplitCount(catalog, text);
    part.name = std::string(counted.name);
    part.count = counted.count;
  }
  return part;
}

bool IsUnderstood(const Catalog& catalog, const NamePart& part) {
  return part.kind != NamePart::Kind::kDevice ||
         NamesDevice(catalog, part.name);
}

// Returns the parts of text that has no plus or comma between them: one, unless
// it makes sense only as several.
std::vector<NamePart> ReadPiece(const Catalog& catalog, absl::string_view piece,
                                NamePart::Joint joint) {
  const NamePart whole = ReadNamePart(catalog, WithoutGaps(piece), joint);
  if (IsUnderstood(catalog, whole)) return {whole};

  // A made id, whose pluses became spaces in a URL.
  std::vector<NamePart> parts;
  for (const absl::string_view word : absl::StrSplit(whole.text, ' ')) {
    parts.push_back(ReadNamePart(
        catalog, word, parts.empty() ? joint : NamePart::Joint::kPlus));
    if (absl::StrContains(word, '-') && IsUnderstood(catalog, parts.back()))
      continue;
    parts.clear();
    break;
  }
  if (!parts.empty()) return parts;

  // "4090 64GB RAM". A size that has no owner is left in the name, so that a
  // modified "4090 48GB" stays unknown.
  const absl::string_view text = whole.text;
  for (size_t at = text.find(' '); at != absl::string_view::npos;
       at = text.find(' ', at + 1)) {
    const absl::string_view tail = text.substr(at + 1);
    const std::optional<WrittenMemory> memory = ReadWrittenMemory(tail);
    if (!memory || memory->owner == WrittenMemory::Owner::kUnsaid) continue;
    NamePart head =
        ReadNamePart(catalog, WithoutGaps(text.substr(0, at)), joint);
    if (!IsUnderstood(catalog, head)) continue;
    return {std::move(head),
            ReadNamePart(catalog, tail, NamePart::Joint::kSpace)};
  }
  return {whole};
}

struct NamePiece {
  absl::string_view text;
  bool follows_plus = false;
};

// Cuts `lower` at each plus, comma and "with" that is not a product's own.
std::vector<NamePiece> CutAtJoints(absl::string_view lower) {
  static const RE2& own_joint = NewPattern(
      R"(,\s*inc\b| with (?:max-q design|radeon(?: vega)?(?: mobile)? g(?:raphics|fx)))");
  std::vector<NamePiece> pieces;
  size_t start = 0;
  bool follows_plus = false;
  bool in_brackets = false;
  for (size_t at = 0; at < lower.size(); ++at) {
    const absl::string_view rest = lower.substr(at);
    const char c = rest.front();
    if (c == '(' || c == '[') in_brackets = true;
    if (c == ')' || c == ']') in_brackets = false;
    const bool is_with = absl::StartsWith(rest, " with ");
    if (c != '+' && c != ',' && !is_with) continue;
    re2::StringPiece ahead(rest.data(), rest.size());
    if (c != '+' && (in_brackets || RE2::Consume(&ahead, own_joint))) continue;
    pieces.push_back({lower.substr(start, at - start), follows_plus});
    follows_plus = c == '+';
    if (is_with) at += absl::string_view(" with").size();
    start = at + 1;
  }
  pieces.push_back({lower.substr(start), follows_plus});
  return pieces;
}

}  // namespace

std::optional<WrittenMemory> ReadWrittenMemory(absl::string_view text) {
  constexpr size_t kMaxMemoryBytes = 64;
  if (text.size() > kMaxMemoryBytes) return std::nullopt;
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view size = WithoutGaps(lower);
  WrittenMemory memory;
  while (const auto owner = ConsumeMemoryWord(size)) {
    // "GPU RAM" is the device's.
    memory.owner = std::max(memory.owner, *owner);
  }
  const CountedName modules = SplitLeadingCount(size);
  // A bare number, such as 4090, is more likely a device.
  const bool has_unit = absl::EndsWith(size, "b") || absl::EndsWith(size, "g");
  if (!has_unit &&
      (modules.count || memory.owner == WrittenMemory::Owner::kUnsaid)) {
    return std::nullopt;
  }
  const absl::StatusOr<double> gib = ParseAmount(modules.name, Unit::kGib);
  if (!gib.ok()) return std::nullopt;
  memory.gib = *gib * modules.count.value_or(1);
  return memory;
}

std::vector<NamePart> SplitMachineName(const Catalog& catalog,
                                       absl::string_view name) {
  const std::string lower = absl::StrReplaceAll(
      absl::AsciiStrToLower(name),
      {{"×", "x"}, {"*", "x"}, {"\u00A0", " "}, {"&", "+"}, {" and ", "+"}});
  const std::vector<NamePiece> pieces = CutAtJoints(lower);
  std::vector<NamePart> parts;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (WithoutGaps(pieces[i].text).empty()) continue;
    const NamePart::Joint joint = parts.empty() ? NamePart::Joint::kFirst
                                  : pieces[i].follows_plus
                                      ? NamePart::Joint::kPlus
                                      : NamePart::Joint::kWithOrComma;
    std::vector<NamePart> found;
    // A plus may be part of a name, as that of "Max+ 395" is.
    if (i + 1 < pieces.size() && pieces[i + 1].follows_plus) {
      found = ReadPiece(catalog,
                        absl::StrCat(pieces[i].text, "+", pieces[i + 1].text),
                        joint);
    }
    if (!found.empty() && NamesDevice(catalog, found.front().name) &&
        absl::StrContains(found.front().name, '+')) {
      ++i;
    } else {
      found = ReadPiece(catalog, pieces[i].text, joint);
    }
    parts.insert(parts.end(), found.begin(), found.end());
  }
  return parts;
}

}  // namespace fitmatrix
