# The tests link the shared library, so they see only what it exports.
cutwater_tests(capi LAYERS c SOURCES arrays_test.cpp calls_test.cpp dlpack_test.cpp functions_test.cpp handles_test.cpp
               kernels_test.cpp measuring_test.cpp runtime_test.cpp)

enable_language(C)
cutwater_manual_code(c manual.c.in manual.c)
add_executable(c_manual ${CMAKE_CURRENT_BINARY_DIR}/manual.c)
target_link_libraries(c_manual PRIVATE cutwater::c)
target_compile_options(c_manual PRIVATE -Wall -Wextra -pedantic-errors)
set_target_properties(c_manual PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
add_dependencies(test_programs c_manual)
foreach(device cpu cuda)
  cutwater_example_test(c_manual ${device} "^The manual is right")
endforeach()
