#include <memory>
#include <string>

#include "server/cli/export/parallel_lines.h"
#include "server/cli/export/row_writer.h"
#include "server/core/json_writer.h"

namespace fitmatrix {
namespace {

// A Row on each line. A fleet's starts with one more member, "machine".
class JsonLinesWriter : public RowWriter {
 public:
  explicit JsonLinesWriter(bool of_fleet) : of_fleet_(of_fleet) {}

  absl::Status Add(const v1::EvaluateMatrixResponse& message,
                   std::string& text) override {
    AppendLinesInParallel(
        message.rows_size(), text,
        [&](int i, std::string& to) { AddLine(message.rows(i), to); });
    return absl::OkStatus();
  }

 private:
  void AddLine(const v1::Row& row, std::string& text) const {
    if (of_fleet_) {
      text += R"({"machine":)";
      AppendJsonString(row.evaluation().machine_name(), text);
    }
    const size_t brace = text.size();
    AppendJson(row, text);
    if (of_fleet_) text[brace] = ',';
    text += '\n';
  }

  bool of_fleet_;
};

}  // namespace

std::unique_ptr<RowWriter> NewJsonLinesWriter(const RowShape& shape) {
  return std::make_unique<JsonLinesWriter>(shape.of_fleet);
}

}  // namespace fitmatrix
