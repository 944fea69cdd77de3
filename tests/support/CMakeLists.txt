fitmatrix_library(fitmatrix_test_files
  GLOB scratch_dir.cc
  DEPS absl::strings GTest::gtest)

# Whatever links this may run the binary, so building it builds the binary.
fitmatrix_library(fitmatrix_test_process
  GLOB process.cc server_process.cc
  DEPS fitmatrix_test_files absl::function_ref absl::time)
target_compile_definitions(fitmatrix_test_process PRIVATE
  FITMATRIX_BINARY="$<TARGET_FILE:fitmatrix>")
add_dependencies(fitmatrix_test_process fitmatrix)

fitmatrix_library(fitmatrix_test_rpc
  GLOB matrix_answer.cc raw_call.cc
  DEPS fitmatrix_grpc GTest::gmock)

# Random requests and what must hold of their answers, for tests and fuzzers.
fitmatrix_library(fitmatrix_test_requests
  GLOB answer_faults.cc checked_*.cc request_mutator.cc sample_requests.cc
  DEPS fitmatrix_engine ${RE2_LIBRARY})
target_compile_options(fitmatrix_test_requests PRIVATE $<$<CONFIG:Release>:-O0>)
