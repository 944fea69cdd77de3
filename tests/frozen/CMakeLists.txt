fitmatrix_test(frozen_test
  GLOB *.cc
  DEPS fitmatrix_cli_commands fitmatrix_test_files)
target_compile_definitions(frozen_test PRIVATE
  FITMATRIX_FROZEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/")
