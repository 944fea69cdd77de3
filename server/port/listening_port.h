// A TCP port, whose connections are handed on as they come. gRPC has its own,
// but that gives no cause when it cannot bind, and stops for good the first
// time that the process runs out of file descriptors.

#ifndef FITMATRIX_SERVER_PORT_LISTENING_PORT_H_
#define FITMATRIX_SERVER_PORT_LISTENING_PORT_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "server/core/address.h"

namespace fitmatrix {

class ListeningPort {
 public:
  // It takes over a socket, which does not block and does not delay its writes.
  // It is called on the port's own thread, and must not wait.
  using Receiver = std::function<void(int descriptor)>;

  // Binds each of the host's addresses. Port 0 picks a free one. The error
  // gives the address and the cause.
  static absl::StatusOr<std::unique_ptr<ListeningPort>> Open(
      const Address& address);

  // Closes the port. The receiver gets no call after that.
  virtual ~ListeningPort() = default;

  // The number that was bound.
  virtual int number() const = 0;

  // Until this, which may be called once, clients wait in the kernel's queue.
  virtual void Start(Receiver receiver) = 0;
};

// The most file descriptors that the process may have open.
int64_t DescriptorLimit();

// Raises that as far as is allowed. The usual 1,024 is for the sake of programs
// that call select().
void RaiseDescriptorLimit();

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_PORT_LISTENING_PORT_H_
