# A user's project. scripts/test_packages.sh copies it and its source elsewhere, and builds it there.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

find_package(cutwater 0.1 REQUIRED)
add_executable(strided_copies strided_copies.cpp)
target_link_libraries(strided_copies PRIVATE cutwater::cutwater)
