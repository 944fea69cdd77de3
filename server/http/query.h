// Reads a request message from a URL's query, by reflection, so that a field
// that is added to the API needs no code here.
//
//   ?models=a&models=b&rank_by=price&options.concurrency=8&max_price_usd=2000

#ifndef FITMATRIX_SERVER_HTTP_QUERY_H_
#define FITMATRIX_SERVER_HTTP_QUERY_H_

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// A name is a field's dotted path, in snake_case or camelCase, whose leading
// "options.", "options.traffic.", "filter." or "buyer." may be left out. A list
// takes its name once for each value. Values are read as SetField() reads a
// flag's. An empty value sets nothing, as from a form's empty box.
//
// The error is INVALID_ARGUMENT and starts with the name.
absl::Status ParseQuery(const QueryParameters& query,
                        google::protobuf::Message& message);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_QUERY_H_
