// The sweep's naive twin: evaluate every cell by itself, then filter and sort.
// It reads nothing but requests, answers and the catalog's entries.

#ifndef FITMATRIX_TESTS_ENGINE_NAIVE_MATRIX_H_
#define FITMATRIX_TESTS_ENGINE_NAIVE_MATRIX_H_

#include <string>
#include <vector>

#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct NaiveCell {
  v1::Evaluation answer;
  std::vector<std::string> failed_fields;  // Of the filter.
};

// Every cell, in grid order, each from its own call to Evaluate.
std::vector<NaiveCell> EvaluateEach(const v1::EvaluateMatrixRequest& matrix);

// What a row is ranked by. Lower is better.
struct Standing {
  int tier = 0;  // Current prices, outdated ones, none, and then by fit.
  float value = 0;
  float negated_score = 0;
  int index = 0;  // Of its cell.

  friend auto operator<=>(const Standing&, const Standing&) = default;
};

struct NaiveRow {
  Standing standing;
  double price = 0;  // 0: not known.
  bool doubted = false;
  std::vector<int> members;  // Of a basket, as positions in `cells`.
};

// Returns the rows of `request`, with no limit.
std::vector<NaiveRow> NaiveRows(const v1::EvaluateMatrixRequest& request,
                                const std::vector<NaiveCell>& cells);

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_ENGINE_NAIVE_MATRIX_H_
