// The routes under /v1/: the RPCs in protobuf's JSON mapping, answered by the
// same code and within the same limits as over gRPC.

#ifndef FITMATRIX_SERVER_HTTP_JSON_ROUTES_H_
#define FITMATRIX_SERVER_HTTP_JSON_ROUTES_H_

#include "server/core/service.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// Reads the RPC's request from the query of a GET or the body of a POST.
// It waits for no sweep.
void ServeJson(HttpRequest request, Service& service, HttpResponder respond);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_JSON_ROUTES_H_
