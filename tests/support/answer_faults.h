// What must hold of any answer or refusal, whatever was asked. Each function
// returns what is wrong, or nothing.

#ifndef FITMATRIX_TESTS_SUPPORT_ANSWER_FAULTS_H_
#define FITMATRIX_TESTS_SUPPORT_ANSWER_FAULTS_H_

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

// An error may quote the input, but only as one line of text.
std::string FaultInErrorText(const absl::Status& status);

// A refusal also blames the caller, and names a limit or starts with the path
// of a field of `request_type`.
std::string FaultInRefusal(const absl::Status& status,
                           const google::protobuf::Descriptor& request_type);

// At any depth, numbers are finite and in range, enums known, text UTF-8, and
// each v1::Evaluation agrees with itself. No sentence has "nan" or "inf" for a
// number, unless `request` has that word.
std::string FaultInAnswer(const google::protobuf::Message& answer,
                          const google::protobuf::Message& request);

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_ANSWER_FAULTS_H_
