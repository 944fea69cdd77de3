find_package(nlohmann_json CONFIG REQUIRED)

fitmatrix_test(server_test
  GLOB *.cc
  DEPS fitmatrix_test_process fitmatrix_test_requests fitmatrix_test_rpc
       nlohmann_json::nlohmann_json)
