// Joins a StreamCall to a gRPC stream.

#ifndef FITMATRIX_SERVER_GRPC_STREAM_REACTOR_H_
#define FITMATRIX_SERVER_GRPC_STREAM_REACTOR_H_

#include "grpcpp/grpcpp.h"
#include "grpcpp/support/server_callback.h"
#include "server/core/service.h"

namespace fitmatrix {

// Each starts the call that `request` holds. The reactor deletes itself when
// done.
grpc::ServerWriteReactor<grpc::ByteBuffer>* StartMatrixReactor(
    Service* service, grpc::CallbackServerContext* context,
    const grpc::ByteBuffer& request);
grpc::ServerWriteReactor<grpc::ByteBuffer>* StartBatchReactor(
    Service* service, grpc::CallbackServerContext* context,
    const grpc::ByteBuffer& request);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_GRPC_STREAM_REACTOR_H_
