// Readings of the text are tried from the closest to the loosest, and the first
// that gives anything is the answer:
//
//   1. The entries that it names, and those that hold all its words.
//   2. Machines of which one part is named loosely: "2x 3060 + 32GB RAM".
//   3. The same without a word or two: "macbook air laptop".
//   4. Names that are spelled nearly the same: "qwen3-32c".

#include "server/http/name_matches.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "catalog/base/name_key.h"
#include "catalog/base/near_match.h"
#include "catalog/machine_names.h"

namespace fitmatrix {
namespace {

constexpr size_t kMaxNameMatches = 500;
// Words that match more entries than this name a brand or a size, not a thing.
constexpr size_t kMaxLooseMatches = 30;
constexpr int kMaxMisspelledMatches = 6;
// These bound the work: readings grow with the square of the words, and a
// name that fails costs a search of the catalog.
constexpr size_t kMaxLooseWords = 10;
constexpr int kMaxNameAttempts = 200;

using TypedWords = absl::Span<const std::string>;

// What joins a machine's parts is a word of its own.
std::vector<std::string> SplitTypedWords(absl::string_view text) {
  return absl::StrSplit(absl::StrReplaceAll(text, {{"+", " + "}, {",", " , "}}),
                        absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

std::vector<std::string> WithoutWord(TypedWords words, size_t index) {
  std::vector<std::string> kept(words.begin(), words.end());
  kept.erase(kept.begin() + static_cast<ptrdiff_t>(index));
  return kept;
}

class NameMatcher {
 public:
  NameMatcher(const Catalog& catalog, EntryKind kind)
      : catalog_(catalog), kind_(kind) {}

  // Reading 1. A word may be the start of one, which is still being typed.
  std::vector<PageName> Holding(absl::string_view text) {
    std::vector<PageName> found = Named(text);
    AddNewestFirst(Search(text), text, found);
    if (kind_ == EntryKind::kHardware && !text.empty()) {
      for (const int index : catalog_.Search(EntryKind::kMachine, text))
        AddMachine(catalog_.contents().machines(index).id(), found);
    }
    return found;
  }

  // Reading 2. The longest run of words that can be a device is taken for one.
  std::vector<PageName> WithLoosePart(TypedWords words) {
    std::vector<PageName> found;
    if (kind_ != EntryKind::kHardware || words.empty()) return found;
    for (size_t size = words.size() - 1; size > 0 && found.empty(); --size) {
      for (size_t at = 0; at + size <= words.size() && found.empty(); ++at) {
        if (!TakeAttempt()) return found;
        const std::vector<int> devices =
            NewestFirst(SearchWholeWords(words.subspan(at, size)));
        if (devices.size() > kMaxLooseMatches) continue;
        for (const int index : devices) {
          AddMachine(absl::StrCat(absl::StrJoin(words.first(at), " "), " ",
                                  catalog_.contents().hardware(index).id(), " ",
                                  absl::StrJoin(words.subspan(at + size), " ")),
                     found);
        }
      }
    }
    return found;
  }

  // Reading 3. Later words go first, since what is still being typed is last.
  std::vector<PageName> WithoutExtraWords(TypedWords words) {
    for (size_t i = words.size(); i-- > 0;) {
      std::vector<PageName> found = Shortened(WithoutWord(words, i));
      if (!found.empty()) return found;
    }
    for (size_t i = words.size(); i-- > 0;) {
      for (size_t j = i; j-- > 0;) {
        std::vector<PageName> found =
            Shortened(WithoutWord(WithoutWord(words, i), j));
        if (!found.empty()) return found;
      }
    }
    return {};
  }

  // Reading 4.
  std::vector<PageName> SpelledAlike(absl::string_view text) const {
    constexpr int kLettersForEachSlip = 5;
    const std::string key =
        NameKey(text).substr(0, NearMatch::kMaxPatternBytes);
    const NearMatch typed(key);
    const auto is_near = [&](const std::string& name) {
      return typed.EditsToOccurIn(NameKey(name)) * kLettersForEachSlip <=
             std::ssize(key);
    };
    std::vector<PageName> found;
    for (const int index :
         catalog_.Suggest(kind_, text, kMaxMisspelledMatches)) {
      if (absl::c_any_of(NamesOf(index), is_near))
        found.push_back(PageNameAt(catalog_, kind_, index));
    }
    return found;
  }

 private:
  // What the text names, or would with some RAM, and what it is ambiguous
  // among.
  std::vector<PageName> Named(absl::string_view text) const {
    std::vector<PageName> found;
    if (PageName named = FindPageName(catalog_, kind_, text); named.found()) {
      found.push_back(std::move(named));
    } else if (!NameKey(text).empty()) {
      AddWithoutGpu(text, found);
    }
    const absl::Span<const int> candidates = catalog_.Candidates(kind_, text);
    AddNewestFirst({candidates.begin(), candidates.end()}, text, found);
    return found;
  }

  // What `kept` matches, if it is still specific: "Voodoo 5" without its first
  // word is not the name of everything with a 5.
  std::vector<PageName> Shortened(TypedWords kept) {
    const std::string text = absl::StrJoin(kept, " ");
    const auto is_word = [](const std::string& word) {
      return word.size() > 2 && absl::ascii_isalpha(word.front());
    };
    if (catalog_.Candidates(kind_, text).empty() &&
        !absl::c_any_of(kept, is_word)) {
      return {};
    }
    const std::vector<int> holders = SearchWholeWords(kept);
    if (holders.size() > kMaxLooseMatches || !TakeAttempt()) return {};
    std::vector<PageName> found = Named(text);
    AddNewestFirst(holders, text, found);
    return found.empty() ? WithLoosePart(kept) : found;
  }

  // Where only some of the text is read, "Xe" must not find a Xeon.
  std::vector<int> SearchWholeWords(TypedWords words) const {
    std::vector<int> found = Search(absl::StrJoin(words, " "));
    std::erase_if(found, [&](int index) {
      const std::vector<std::string> own = absl::StrSplit(
          absl::AsciiStrToLower(absl::StrJoin(NamesOf(index), " ")),
          absl::ByAnyChar(" -,:/()+0123456789."));
      return absl::c_any_of(words, [&](const std::string& word) {
        return absl::c_all_of(word, absl::ascii_isalpha) &&
               !absl::c_linear_search(own, absl::AsciiStrToLower(word));
      });
    });
    return found;
  }

  std::vector<int> Search(absl::string_view text) const {
    return catalog_.Search(kind_,
                           absl::StrReplaceAll(text, {{"-", " "}, {":", " "}}));
  }

  std::vector<int> NewestFirst(std::vector<int> indices) const {
    const auto date = [this](int index) -> const std::string& {
      return kind_ == EntryKind::kModel
                 ? catalog_.contents().models(index).release_date()
                 : catalog_.contents().hardware(index).release_date();
    };
    absl::c_sort(indices, [&](int a, int b) {
      return date(a) != date(b) ? date(a) > date(b) : a < b;
    });
    return indices;
  }

  // The name to show comes first.
  std::vector<std::string> NamesOf(int index) const {
    const auto names = [](const auto& entry) {
      std::vector<std::string> all = {entry.name(), entry.id()};
      all.insert(all.end(), entry.aliases().begin(), entry.aliases().end());
      return all;
    };
    if (kind_ == EntryKind::kHardware)
      return names(catalog_.contents().hardware(index));
    std::vector<std::string> all = names(catalog_.contents().models(index));
    all.push_back(catalog_.contents().models(index).hf_repo());
    return all;
  }

  // An entry that matched by another of its names says which, or "macbook air"
  // would seem to have matched chips.
  PageName MatchedEntry(int index, absl::string_view text) const {
    PageName entry = PageNameAt(catalog_, kind_, index);
    const std::string key = NameKey(text);
    const std::vector<std::string> names = NamesOf(index);
    const auto holder = absl::c_find_if(names, [&](const std::string& name) {
      return absl::StrContains(NameKey(name), key);
    });
    // The first two are its name and its id.
    if (holder != names.end() && holder - names.begin() > 1)
      entry.note = absl::StrCat(*holder, " · ", entry.note);
    return entry;
  }

  static void Add(PageName entry, std::vector<PageName>& found) {
    const auto same = [&](const PageName& old) { return old.id == entry.id; };
    if (absl::c_none_of(found, same)) found.push_back(std::move(entry));
  }

  void AddNewestFirst(std::vector<int> indices, absl::string_view text,
                      std::vector<PageName>& found) const {
    for (const int index : NewestFirst(std::move(indices))) {
      if (found.size() == kMaxNameMatches) return;
      Add(MatchedEntry(index, text), found);
    }
  }

  bool TakeAttempt() { return attempts_left_-- > 0; }

  void AddMachine(absl::string_view name, std::vector<PageName>& found) {
    if (found.size() == kMaxNameMatches || !TakeAttempt()) return;
    PageName machine = FindPageName(catalog_, kind_, name);
    if (machine.found()) Add(std::move(machine), found);
  }

  // "No GPU" and "CPU" are machines once they have memory.
  void AddWithoutGpu(absl::string_view text,
                     std::vector<PageName>& found) const {
    if (kind_ != EntryKind::kHardware) return;
    for (const int gib : {8, 16, 32, 64, 128}) {
      PageName machine = FindPageName(catalog_, kind_,
                                      absl::StrCat(text, " + ", gib, "GB RAM"));
      if (!machine.found() || !machine.parts.devices().empty() ||
          !machine.parts.host().processor().empty()) {
        return;
      }
      found.push_back(std::move(machine));
    }
  }

  const Catalog& catalog_;
  const EntryKind kind_;
  int attempts_left_ = kMaxNameAttempts;
};

}  // namespace

NameMatches FindNameMatches(const Catalog& catalog, EntryKind kind,
                            absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.size() > kMaxPageNameBytes ||
      (!text.empty() && NameKey(text).empty())) {
    return {};
  }
  std::vector<std::string> words = SplitTypedWords(text);
  if (words.size() > kMaxLooseWords) words.clear();

  NameMatcher matcher(catalog, kind);
  std::vector<PageName> entries = matcher.Holding(text);
  if (FindPageName(catalog, kind, text).found())
    return {NameMatch::kFound, std::move(entries)};
  if (entries.empty()) entries = matcher.WithLoosePart(words);
  if (!entries.empty()) return {NameMatch::kAmbiguous, std::move(entries)};

  NameMatches near;
  if (kind == EntryKind::kHardware) {
    const absl::Status status = FindHardware(catalog, text).status();
    if (absl::IsInvalidArgument(status))
      near.problem = std::string(status.message());
  }
  near.entries = matcher.WithoutExtraWords(words);
  if (near.entries.empty()) near.entries = matcher.SpelledAlike(text);
  return near;
}

}  // namespace fitmatrix
