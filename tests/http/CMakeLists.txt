fitmatrix_test(http_test
  GLOB *.cc
  DEPS fitmatrix_http fitmatrix_test_process)
target_compile_definitions(http_test PRIVATE
  FITMATRIX_HTTP_DOC="${PROJECT_SOURCE_DIR}/docs/http.md")

find_program(NODE node PATHS ENV PATH)
if(NODE)
  add_test(NAME Pages.Format COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/format.test.mjs)
endif()

if(TARGET fitmatrix)
  add_test(NAME Browser.Pages
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser/run $<TARGET_FILE:fitmatrix>)
  # It is by far the longest, so it starts first and the rest run beside it.
  set_tests_properties(Browser.Pages PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 1000)
endif()
