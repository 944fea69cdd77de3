// One streaming call, from admission to its line in the log, for any transport.
// It builds a message while the one before is being written and then waits, so
// a slow reader holds two messages, the bytes of one, and no thread.

#ifndef FITMATRIX_SERVER_CORE_STREAM_CALL_H_
#define FITMATRIX_SERVER_CORE_STREAM_CALL_H_

#include <atomic>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/core/call.h"
#include "server/core/log.h"
#include "server/core/long_call.h"

namespace fitmatrix {

// The transport's end of a call. Its methods are called on any thread, and must
// not block.
class StreamSink {
 public:
  virtual ~StreamSink() = default;

  // Starts to send `message`, which lasts only until this returns. The sink
  // then calls StreamCall::OnWritten(), at once or later, and gets no call
  // before that.
  virtual void Write(const google::protobuf::Message& message) = 0;

  // The last call. The StreamCall may be destroyed as soon as it begins.
  virtual void Finish(absl::Status status) = 0;
};

// A subclass says what the messages are. Its methods are called one at a time.
class StreamCall : public LongCall {
 public:
  // Reports the outcome of a write. An error ends the call.
  void OnWritten(absl::Status status);

  // About how many times its size on the wire a message takes in memory. The
  // sink answers to the budget for the messages, since it learns their sizes.
  virtual int message_expansion() const { return 7; }

 protected:
  StreamCall(Service* service, Method method, Caller caller,
             absl::string_view remedy, StreamSink* sink);
  ~StreamCall() = default;

  // Returns without waiting. Call it once; Finish() on the sink always follows.
  void Begin();

 private:
  // Validates the request. Only Close() follows an error.
  virtual absl::Status Open() = 0;
  // Whether the last message has been built.
  virtual bool done() const = 0;
  // Whether the next one takes long enough to queue with the sweeps, and if so
  // as one of how many cells.
  virtual bool needs_sweep() const = 0;
  virtual int64_t weighted_cell_count() const = 0;
  // Whether sweeps are so short that a message may wait for the next to begin.
  virtual bool has_short_sweeps() const { return false; }
  virtual absl::Status BuildNext(absl::FunctionRef<bool()> cancelled) = 0;
  // Returns the message that was built, counting it as sent. The next call of
  // BuildNext() must leave it alone, as it is written meanwhile.
  virtual const google::protobuf::Message& TakeBuilt() = 0;
  // Describes the call in `line`, and may free what it holds.
  virtual void Close(LogLine& line) = 0;

  void Advance();
  void Step(bool may_sweep);
  void Write(bool on_another_thread);
  void Join();
  void Finish();

  StreamSink& sink_;
  // A step and its write. Whichever ends last goes on, and so owns all below.
  std::atomic<int> unjoined_count_ = 0;

  bool has_swept_ = false;
  bool has_unsent_message_ = false;
  absl::Status status_;
  absl::Status write_status_;  // Apart, as a write ends during a step.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_STREAM_CALL_H_
