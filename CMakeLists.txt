cmake_minimum_required(VERSION 3.25)
project(cutwater VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Drive a GPU safely and fast, or run the same kernels without one")

option(CUTWATER_TESTS "Build the tests" OFF)
option(CUTWATER_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(Threads REQUIRED)
include(cmake/layers.cmake)
add_subdirectory(src)

if(CUTWATER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
