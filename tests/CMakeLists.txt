find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
# GoogleTest works out GTEST_HAS_PTHREAD itself. Given again as a flag, it
# clashes with a precompiled header that holds the first definition.
set_property(TARGET GTest::gtest PROPERTY INTERFACE_COMPILE_OPTIONS "")

# Makes test program `name` from the .cc files that match GLOB, linked with DEPS.
# Each of its tests may take TIMEOUT seconds, 300 by default.
function(fitmatrix_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "GLOB;DEPS")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${arg_GLOB})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE fitmatrix_test_support ${arg_DEPS})
  # Optimising a test takes longer than running it.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O0>)
  if(FITMATRIX_SANITIZE)
    target_compile_definitions(${name} PRIVATE FITMATRIX_SANITIZED)
    # One process for them all, since loading the catalog is slow there.
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    set(suppressions ${PROJECT_SOURCE_DIR}/tests/leak_suppressions.txt)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "LSAN_OPTIONS=suppressions='${suppressions}':print_suppressions=0")
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
      PROPERTIES TIMEOUT ${arg_TIMEOUT})
  endif()
endfunction()

add_library(fitmatrix_test_support INTERFACE)
target_link_libraries(fitmatrix_test_support INTERFACE
  fitmatrix_catalog GTest::gmock_main)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
