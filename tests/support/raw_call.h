// A gRPC client that does only what it is told, one step at a time: it can send
// any bytes, stop reading, or leave. It never retries.

#ifndef FITMATRIX_TESTS_SUPPORT_RAW_CALL_H_
#define FITMATRIX_TESTS_SUPPORT_RAW_CALL_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

inline constexpr char kEvaluatePath[] = "/fitmatrix.v1.FitService/Evaluate";
inline constexpr char kMatrixPath[] = "/fitmatrix.v1.FitService/EvaluateMatrix";
inline constexpr char kBatchPath[] = "/fitmatrix.v1.FitService/EvaluateBatch";

// A plain connection whose window stays at 64 kB, so that a call that is not
// read soon stalls the server's writes.
class RawChannel {
 public:
  explicit RawChannel(const std::string& address);
  ~RawChannel();

  // "SERVING", "NOT_SERVING", or the name of an error's code.
  std::string Health(const std::string& service = "") const;

 private:
  friend class RawCall;
  struct Stub;

  std::unique_ptr<Stub> stub_;
};

// A call with one request, unary or streaming. Destroying it cancels it.
class RawCall {
 public:
  RawCall(const RawChannel& channel, const std::string& path,
          const std::string& request_bytes,
          absl::Duration timeout = absl::Minutes(4));
  ~RawCall();

  // Returns false at the end. A message that does not parse fails the test.
  bool Read(google::protobuf::Message* message);
  void Cancel();
  // Skips any unread messages, and returns the status.
  absl::Status Finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_RAW_CALL_H_
