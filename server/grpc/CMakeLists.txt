find_package(OpenSSL REQUIRED)

# The health service's messages, for reflection.
set(health grpc/health/v1/health)
find_path(GRPC_PROTO_DIR ${health}.proto PATH_SUFFIXES share/grpc-proto
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} REQUIRED)
set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
add_custom_command(
  OUTPUT ${out}/${health}.pb.cc ${out}/${health}.pb.h
  COMMAND protobuf::protoc -I${GRPC_PROTO_DIR} --cpp_out=${out} ${health}.proto)
add_library(fitmatrix_health_proto STATIC ${out}/${health}.pb.cc)
target_include_directories(fitmatrix_health_proto SYSTEM PUBLIC ${out})
target_link_libraries(fitmatrix_health_proto PUBLIC protobuf::libprotobuf)
set_target_properties(fitmatrix_health_proto PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

fitmatrix_library(fitmatrix_grpc
  GLOB *.cc
  DEPS fitmatrix_port fitmatrix_stubs fitmatrix_health_proto
       absl::random_random gRPC::grpc++_reflection OpenSSL::Crypto)
