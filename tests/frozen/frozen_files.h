// Finds the frozen files, and tells which fields they leave out.

#ifndef FITMATRIX_TESTS_FROZEN_FROZEN_FILES_H_
#define FITMATRIX_TESTS_FROZEN_FROZEN_FILES_H_

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {

inline std::string FrozenPath(const std::string& name) {
  return FITMATRIX_FROZEN_DIR + name;
}

inline std::string FrozenText(const std::string& name) {
  return FileContents(FrozenPath(name));
}

// The text of the file called `name` in each release that has one.
inline std::vector<std::string> FrozenTextsOfAllReleases(
    const std::string& name) {
  std::vector<std::string> texts;
  for (const auto& release :
       std::filesystem::directory_iterator(FITMATRIX_FROZEN_DIR)) {
    if (release.is_directory() && exists(release.path() / name))
      texts.push_back(FileContents(release.path() / name));
  }
  return texts;
}

// The fields, at any depth, of a type of message that no example has set.
class UnsetFields {
 public:
  explicit UnsetFields(const google::protobuf::Descriptor& type) { Add(type); }

  void Strike(const google::protobuf::Message& example) {
    const google::protobuf::Reflection& read = *example.GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    read.ListFields(example, &fields);
    for (const auto* field : fields) {
      names_.erase(field->full_name());
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) {
        Strike(read.GetMessage(example, field));
        continue;
      }
      for (int i = 0; i < read.FieldSize(example, field); ++i)
        Strike(read.GetRepeatedMessage(example, field, i));
    }
  }

  const std::set<std::string>& names() const { return names_; }

 private:
  void Add(const google::protobuf::Descriptor& type) {
    for (int i = 0; i < type.field_count(); ++i) {
      const google::protobuf::FieldDescriptor& field = *type.field(i);
      if (names_.insert(field.full_name()).second &&
          field.message_type() != nullptr) {
        Add(*field.message_type());
      }
    }
  }

  std::set<std::string> names_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_FROZEN_FROZEN_FILES_H_
