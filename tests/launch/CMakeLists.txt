fitmatrix_test(launch_test
  GLOB *.cc
  DEPS fitmatrix_test_process)
