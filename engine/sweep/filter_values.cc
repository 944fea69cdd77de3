#include "engine/sweep/filter_values.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/near_match.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/machine_names.h"
#include "catalog/named_quant.h"

namespace fitmatrix {
namespace {

using TypedValues = google::protobuf::RepeatedPtrField<std::string>;

// The values that some field has among the entries.
class Vocabulary {
 public:
  // `word` must outlive this.
  void Add(absl::string_view word) {
    if (!word.empty() && set_.Add(word)) words_.push_back(word);
  }
  bool Has(absl::string_view word) const { return set_.Has(word); }

  // Returns the word that holds `typed` with the fewest edits, and of those the
  // one with least else. Empty if there are no words.
  absl::string_view NearestTo(absl::string_view typed) const {
    const std::string folded =
        WordSet::Fold(typed.substr(0, NearMatch::kMaxPatternBytes));
    const NearMatch match(folded);
    absl::string_view nearest;
    std::pair least(std::numeric_limits<int>::max(), 0);
    for (const absl::string_view word : words_) {
      const std::string other = WordSet::Fold(word);
      const int edits = match.EditsToOccurIn(other);
      if (edits > least.first) continue;
      const std::pair distance(edits, NearMatch(other).EditsToOccurIn(folded));
      if (distance < least) nearest = word;
      least = std::min(least, distance);
    }
    return nearest;
  }

 private:
  WordSet set_;
  std::vector<absl::string_view> words_;
};

using ModelText = const std::string& (v1::Model::*)() const;
using DeviceText = const std::string& (v1::Hardware::*)() const;

class ValueReader {
 public:
  ValueReader(const Grid& grid, std::vector<v1::Finding>* notes)
      : grid_(grid),
        catalog_(grid.estimator->catalog().source()),
        notes_(*notes) {}

  // For values of the field `text` of a model or of a device.
  template <typename Text>
  WordSet ReadWords(absl::string_view field, const TypedValues& values,
                    Text text) {
    WordSet words;
    if (values.empty()) return words;
    const Vocabulary known = VocabularyOf(text);
    for (const std::string& value : values) {
      if (words.Add(value) && !known.Has(value) && has_room()) {
        NoteUnmatched(field, value, known.NearestTo(value));
      }
    }
    return words;
  }

  // For names of the catalog's `entries`, or ids of the grid's own.
  template <typename Entries>
  absl::StatusOr<WordSet> ReadNames(absl::string_view field,
                                    const TypedValues& names, EntryKind kind,
                                    const Entries& entries) {
    WordSet ids;
    if (names.empty()) return ids;
    const Vocabulary known = IdsOf(kind);
    WordSet seen;
    int unknown_count = 0;
    for (const std::string& name : names) {
      if (!seen.Add(name)) continue;
      if (known.Has(name)) {
        ids.Add(name);
        continue;
      }
      const absl::Span<const int> meant = catalog_.Candidates(kind, name);
      for (const int index : meant) ids.Add(entries[index].id());
      if (kind == EntryKind::kModel && meant.size() == 1)
        NoteQuantInName(name, meant[0]);
      if (!meant.empty()) continue;
      if (kind == EntryKind::kHardware && AddMachineNamed(name, ids)) continue;
      if (++unknown_count > FilterValues::kMaxUnknownNames) {
        return BadField(
            absl::StrCat("filter.", field),
            absl::StrCat("more than ", FilterValues::kMaxUnknownNames,
                         " names are unknown, such as ", Quoted(name),
                         "; remove them"));
      }
      if (!has_room()) continue;
      const std::vector<int> nearest = catalog_.Suggest(kind, name, 1);
      NoteUnmatched(
          field, name,
          nearest.empty() ? absl::string_view() : entries[nearest[0]].id());
    }
    return ids;
  }

 private:
  Vocabulary VocabularyOf(ModelText text) const {
    Vocabulary known;
    for (const v1::Model& model : catalog_.contents().models())
      known.Add((model.*text)());
    for (const PreparedModel* model : grid_.models)
      known.Add((model->entry->*text)());
    return known;
  }

  Vocabulary VocabularyOf(DeviceText text) const {
    Vocabulary known;
    for (const v1::Hardware& device : catalog_.contents().hardware())
      known.Add((device.*text)());
    for (const PreparedMachine* machine : grid_.machines) {
      for (const LikeDevices& group : machine->groups)
        known.Add((group.device->entry->*text)());
    }
    return known;
  }

  Vocabulary IdsOf(EntryKind kind) const {
    if (kind == EntryKind::kModel) return VocabularyOf(&v1::Model::id);
    if (kind != EntryKind::kHardware) return {};
    Vocabulary known = VocabularyOf(&v1::Hardware::id);
    for (const PreparedMachine* machine : grid_.machines)
      known.Add(machine->id());
    return known;
  }

  // Returns whether `name` is hardware's, such as "2x RTX 3090".
  bool AddMachineNamed(absl::string_view name, WordSet& ids) const {
    const absl::StatusOr<NamedHardware> named = FindHardware(catalog_, name);
    if (!named.ok()) return false;
    const int* index = std::get_if<int>(&*named);
    ids.Add(index != nullptr ? catalog_.contents().hardware(*index).id()
                             : std::get<v1::Machine>(*named).id());
    return true;
  }

  bool has_room() const { return std::ssize(notes_) < FilterValues::kMaxNotes; }

  void NoteQuantInName(absl::string_view name, int model) {
    const v1::Model& entry = catalog_.contents().models(model);
    if (!has_room() || !QuantInName(catalog_, entry, name)) return;
    v1::Finding& note = notes_.emplace_back();
    note.set_code("excludes_every_quant");
    note.set_message(absl::StrCat("filter.exclude_models: ", Quoted(name),
                                  " excludes ", entry.id(),
                                  " at every quant; see exclude_quants."));
  }

  void NoteUnmatched(absl::string_view field, absl::string_view value,
                     absl::string_view nearest) {
    v1::Finding& note = notes_.emplace_back();
    note.set_code("filter_matches_nothing");
    note.set_message(absl::StrCat(
        "filter.", field, ": ", Quoted(value), " matches nothing",
        nearest.empty() ? "" : "; the nearest is " + Quoted(nearest), "."));
  }

  const Grid& grid_;
  const Catalog& catalog_;
  std::vector<v1::Finding>& notes_;
};

}  // namespace

absl::StatusOr<FilterValues> FilterValues::Resolve(const Grid& grid,
                                                   const v1::Filter& filter) {
  const v1::CatalogFile& all = grid.estimator->catalog().contents();
  FilterValues values;
  ValueReader reader(grid, &values.notes);
  values.vendors =
      reader.ReadWords("vendors", filter.vendors(), &v1::Hardware::vendor);
  values.licenses =
      reader.ReadWords("licenses", filter.licenses(), &v1::Model::license);
  values.excluded_vendors = reader.ReadWords(
      "exclude_vendors", filter.exclude_vendors(), &v1::Hardware::vendor);
  values.excluded_families = reader.ReadWords(
      "exclude_families", filter.exclude_families(), &v1::Model::family);
  ASSIGN_OR_RETURN(values.excluded_models,
                   reader.ReadNames("exclude_models", filter.exclude_models(),
                                    EntryKind::kModel, all.models()));
  ASSIGN_OR_RETURN(
      values.excluded_hardware,
      reader.ReadNames("exclude_hardware", filter.exclude_hardware(),
                       EntryKind::kHardware, all.hardware()));
  ASSIGN_OR_RETURN(values.excluded_quants,
                   reader.ReadNames("exclude_quants", filter.exclude_quants(),
                                    EntryKind::kQuant, all.quants()));
  return values;
}

}  // namespace fitmatrix
