fitmatrix_library(fitmatrix_upgrades
  GLOB *.cc
  DEPS fitmatrix_improvements)
