# The C interface of the sources in CUTWATER_SOURCE as two static libraries, for the crate to link.
cmake_minimum_required(VERSION 3.25)
project(cutwater_rust LANGUAGES CXX)

set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set(CUTWATER_WERROR OFF CACHE BOOL "A warning is no reason to fail a dependent crate's build")
add_subdirectory(${CUTWATER_SOURCE} cutwater EXCLUDE_FROM_ALL)

add_library(cutwater_interface STATIC)
target_link_libraries(cutwater_interface PRIVATE cutwater_capi)
add_dependencies(cutwater_interface cutwater)
