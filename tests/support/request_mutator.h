// Changes any request at random, by reflection, so that a new field is tried
// with no change here.

#ifndef FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_
#define FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

#include "fitmatrix/v1/catalog_file.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

// Most values suit their field, so that many requests get past validation. The
// others lie at a limit or are wild: NaN, negative, huge or an unknown enum.
class RequestMutator {
 public:
  // `catalog` lends its names, and must outlive this.
  RequestMutator(const v1::CatalogFile* catalog, uint32_t seed)
      : catalog_(*catalog), random_(seed) {}

  // Sets, appends to or clears from one to three fields, at any depth.
  void ChangeFields(google::protobuf::Message* request);

  // Overwrites a byte, cuts the end off, or adds noise to it.
  void ChangeBytes(std::string* bytes);

  // An id, repository, Ollama tag, address or file name, perhaps with a quant.
  std::string AnyModelName();
  // A device, a cloud instance type, or a machine's parts.
  std::string AnyHardwareName();

 private:
  void ChangeOwnField(google::protobuf::Message* message);
  double NumberFor(const google::protobuf::FieldDescriptor& field);
  double UsualNumberFor(const google::protobuf::FieldDescriptor& field);
  std::string TextFor(const google::protobuf::FieldDescriptor& field);
  std::string UsualTextFor(const std::string& field_name);
  std::string AnyDeviceName();

  int Below(int count) { return static_cast<int>(random_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }
  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[Below(static_cast<int>(values.size()))];
  }
  template <typename Entries>
  const auto& EntryOf(const Entries& entries) {
    return entries[Below(static_cast<int>(entries.size()))];
  }

  const v1::CatalogFile& catalog_;
  std::mt19937 random_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_
