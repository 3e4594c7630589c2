cmake_minimum_required(VERSION 3.25)
project(cutwater VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Drive a GPU safely and fast, or run the same kernels without one")

option(CUTWATER_TESTS "Build the tests" OFF)
option(CUTWATER_FUZZ "Build the fuzzers, which need Clang, in place of the tests" OFF)
option(CUTWATER_BENCH "Build the benchmarks" OFF)
option(CUTWATER_VECTOR "Build the drop-in Vector library, which needs NVRTC at build time" OFF)
option(CUTWATER_INSTALL "Install the C++ library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
set(CUTWATER_PYTHON OFF CACHE STRING "Build the Python package: ON, OFF, or AUTO for wherever nanobind is")
set(CUTWATER_JAVA OFF CACHE STRING "Build the jar: ON, OFF, or AUTO for wherever JDK 22 or later is")
option(CUTWATER_UNITY "Compile sources in batches, which takes a third of the time" ON)
option(CUTWATER_WERROR "Treat warnings as errors" $ENV{CUTWATER_WERROR})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(CUTWATER_TESTS)
  enable_testing()
endif()

find_package(Threads REQUIRED)
include(GNUInstallDirs)
include(cmake/system.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)
add_subdirectory(src)

if(CUTWATER_JAVA)
  add_subdirectory(java)
endif()

if(CUTWATER_PYTHON)
  add_subdirectory(python)
endif()

# After Python, which says where its build environment has NVRTC.
add_subdirectory(tools)

if(CUTWATER_INSTALL)
  include(cmake/install.cmake)
endif()

if(CUTWATER_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(CUTWATER_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(CUTWATER_BENCH)
  add_subdirectory(bench)
endif()
