// The comments of the API's protos, which generated code leaves out.

#ifndef FITMATRIX_SERVER_CLI_FLAGS_FIELD_COMMENT_H_
#define FITMATRIX_SERVER_CLI_FLAGS_FIELD_COMMENT_H_

#include <string>

#include "google/protobuf/descriptor.h"

namespace fitmatrix {

// Returns the comment above `field` as one line of plain text.
//
// REQUIRES: it is a field of a top-level message, in a proto that this folder's
// CMakeLists.txt embeds.
std::string CommentOf(const google::protobuf::FieldDescriptor& field);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_FLAGS_FIELD_COMMENT_H_
