# Built and run by `./dev fuzz`.
if(FITMATRIX_FUZZ)
  # Optimised, the fuzzers get through several times as many inputs.
  target_compile_options(fitmatrix_settings INTERFACE -O1)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  # The command line's one parser of files, without the server that its library needs.
  add_executable(fuzz ${sources} ${PROJECT_SOURCE_DIR}/server/cli/commands/pairings_file.cc)
  target_link_libraries(fuzz PRIVATE
    fitmatrix_calibrate fitmatrix_cli_terminal fitmatrix_import fitmatrix_quality
    fitmatrix_test_requests)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
