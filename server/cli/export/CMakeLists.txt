fitmatrix_library(fitmatrix_cli_export
  GLOB *.cc
  DEPS fitmatrix_cli_client fitmatrix_cli_report)
