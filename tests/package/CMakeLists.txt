# A user's project. scripts/test_packages.sh copies it and the examples elsewhere, and builds it there.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(cutwater GIT_REPOSITORY ${FETCH_FROM} GIT_TAG ${FETCH_TAG})
  FetchContent_MakeAvailable(cutwater)
else()
  find_package(cutwater 0.2 REQUIRED)
endif()

add_executable(strided_copies strided_copies.cpp)
target_link_libraries(strided_copies PRIVATE cutwater::cutwater)

add_executable(embedded embedded.c)
target_link_libraries(embedded PRIVATE cutwater::c)
cutwater_embed(embedded module_global_ptx module_global.cu)
