# The ways in. Each folder is a library, and main.cc joins them in one binary.
add_subdirectory(core)
add_subdirectory(port)
add_subdirectory(grpc)
add_subdirectory(http)
fitmatrix_library(fitmatrix_serve GLOB serve.cc DEPS fitmatrix_grpc fitmatrix_http)
add_subdirectory(cli)

add_executable(fitmatrix main.cc)
target_link_libraries(fitmatrix PRIVATE fitmatrix_cli)
