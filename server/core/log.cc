// Lines wait in a queue for a thread that writes them, so a reader that falls
// behind costs the oldest lines, and holds up no call.

#include "server/core/log.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "nlohmann/json.hpp"
#include "spdlog/async.h"
#include "spdlog/details/null_mutex.h"
#include "spdlog/sinks/base_sink.h"

namespace fitmatrix {
namespace {

constexpr size_t kMaxLogValueBytes = 1000;
constexpr size_t kMaxQueuedLogLines = 8192;

// Unlike spdlog's own, it holds no lock of stdio's while it waits for a reader,
// which would keep the process from exiting.
class StderrSink final
    : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit StderrSink(spdlog::details::thread_pool* queue) : queue_(*queue) {}

  int64_t failed_count() const { return failed_count_; }

  // Calls `flush`, and waits for that to arrive.
  template <typename Flush>
  void AwaitFlush(const Flush& flush, absl::Duration timeout) {
    const absl::MutexLock lock(&flush_mutex_);
    is_flushed_ = false;
    flush();
    flush_mutex_.AwaitWithTimeout(absl::Condition(&is_flushed_), timeout);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    for (size_t done = 0; done < line.size();) {
      const ssize_t count =
          write(STDERR_FILENO, line.data() + done, line.size() - done);
      if (count < 0 && errno != EINTR) {
        ++failed_count_;
        return;
      }
      done += std::max<ssize_t>(count, 0);
    }
    // Lets lines gather, since waking for each slows small calls.
    if (queue_.queue_size() == 0) absl::SleepFor(absl::Milliseconds(2));
  }

  void flush_() override {
    const absl::MutexLock lock(&flush_mutex_);
    is_flushed_ = true;
  }

  spdlog::details::thread_pool& queue_;
  std::atomic<int64_t> failed_count_ = 0;
  absl::Mutex flush_mutex_;
  bool is_flushed_ ABSL_GUARDED_BY(flush_mutex_) = false;
};

struct JsonLog {
  JsonLog() {
    logger->set_pattern(R"({"time":"%Y-%m-%dT%T.%fZ","level":"%l",%v})",
                        spdlog::pattern_time_type::utc);
  }

  const std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(kMaxQueuedLogLines, 1);
  const std::shared_ptr<StderrSink> sink =
      std::make_shared<StderrSink>(writer.get());
  const std::shared_ptr<spdlog::async_logger> logger =
      std::make_shared<spdlog::async_logger>(
          "fitmatrix", sink, writer,
          spdlog::async_overflow_policy::overrun_oldest);
};

JsonLog& TheLog() {
  // Never destroyed: libraries' threads may log during exit, and the writer may
  // be waiting for a reader.
  static auto* const log = new JsonLog;
  return *log;
}

bool StandsForItselfInJson(char c) {
  return absl::ascii_isprint(c) && c != '"' && c != '\\';
}

// With its quotes. Escapes count towards the limit, as lines wait in memory.
std::string EscapedLogValue(absl::string_view value) {
  for (;;) {
    std::string escaped = nlohmann::json(std::string(value))
                              .dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true,
                                    nlohmann::json::error_handler_t::replace);
    const size_t size = escaped.size() - 2;
    if (size <= kMaxLogValueBytes) return escaped;
    value = value.substr(0, value.size() * kMaxLogValueBytes / size);
  }
}

}  // namespace

LogLine::LogLine(absl::string_view event) {
  members_.reserve(256);  // Enough for the line of a call that succeeds.
  absl::StrAppend(&members_, R"("event":")", event, "\"");
}

LogLine& LogLine::Add(absl::string_view key, absl::string_view value) {
  value = value.substr(0, kMaxLogValueBytes);
  // Nearly every value is plain, and is spared the cost of a serializer.
  if (std::all_of(value.begin(), value.end(), StandsForItselfInJson)) {
    absl::StrAppend(&members_, ",\"", key, "\":\"", value, "\"");
  } else {
    absl::StrAppend(&members_, ",\"", key, "\":", EscapedLogValue(value));
  }
  return *this;
}

LogLine& LogLine::Add(absl::string_view key, int64_t value) {
  absl::StrAppend(&members_, ",\"", key, "\":", value);
  return *this;
}

void LogLine::Info() const { TheLog().logger->info(members_); }

void LogLine::Error() const { TheLog().logger->error(members_); }

int64_t DroppedLogLineCount() {
  return static_cast<int64_t>(TheLog().writer->overrun_counter()) +
         TheLog().sink->failed_count();
}

void FlushLog(absl::Duration timeout) {
  TheLog().sink->AwaitFlush([] { TheLog().logger->flush(); }, timeout);
}

}  // namespace fitmatrix
