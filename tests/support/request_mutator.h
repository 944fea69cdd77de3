// Changes any request at random, by reflection, so that a new field is tried
// with no change here.

#ifndef FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_
#define FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_

#include <cstdint>
#include <string>

#include "fitmatrix/v1/catalog_file.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "tests/support/random_choices.h"

namespace fitmatrix {

// Most values suit their field, so that many requests get past validation. The
// others lie at a limit or are wild: NaN, negative, huge or an unknown enum.
class RequestMutator : private RandomChoices {
 public:
  // `catalog` lends its names, and must outlive this.
  RequestMutator(const v1::CatalogFile* catalog, uint32_t seed)
      : RandomChoices(seed), catalog_(*catalog) {}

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

  const v1::CatalogFile& catalog_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_REQUEST_MUTATOR_H_
