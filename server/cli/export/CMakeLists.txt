find_package(ZLIB REQUIRED)

fitmatrix_library(fitmatrix_cli_export
  GLOB *.cc
  DEPS fitmatrix_cli_client fitmatrix_cli_report)
target_link_libraries(fitmatrix_cli_export PRIVATE ZLIB::ZLIB)
target_compile_definitions(fitmatrix_cli_export PRIVATE ZLIB_CONST)
