# Runs `example` on `device`, and matches what it prints. It is skipped where there is no such device.
function(cutwater_example_test example device expected)
  cmake_path(GET example FILENAME name)
  add_test(NAME example.${name}.${device} COMMAND ${example} ${ARGN})
  set_tests_properties(example.${name}.${device} PROPERTIES ENVIRONMENT CUTWATER_DEVICE=${device}
                       PASS_REGULAR_EXPRESSION "${expected}" SKIP_REGULAR_EXPRESSION "There is no device")
endfunction()

include(manual.cmake)
cutwater_manual_code(cpp manual.cpp.in manual.cpp)
add_executable(manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
target_compile_options(manual PRIVATE -O0)
target_link_libraries(manual PRIVATE cutwater::cutwater)

foreach(device cpu cuda)
  cutwater_example_test(manual ${device} "^The manual is right")
  cutwater_example_test(buffers_on_a_stream ${device} "^copied 1, zeroed 0, filled 3.14\n$")
  cutwater_example_test(add_and_square ${device} "^400 400 400 400 400\n$")
  cutwater_example_test(strided_copies ${device} "^0 0 17 21 18 22 19 23 0 0 \n0 0 0 0 1 2 0 5 6 \n2 launches on")
endforeach()

if(TARGET nvcc_example)
  cutwater_example_test(${PROJECT_BINARY_DIR}/examples/existing_cuda_code cuda "^the squares add up to 328350\n$")
endif()

add_executable(make_images make_images.cpp)
cutwater_configure(make_images)
target_include_directories(make_images PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(make_images PRIVATE cutwater)
configure_file(${PROJECT_SOURCE_DIR}/examples/module_global.cu module_global.cu COPYONLY)
add_test(NAME example.module_global.images COMMAND make_images module_global)
set_tests_properties(example.module_global.images PROPERTIES FIXTURES_SETUP images)

set(use "[^\n]*:\n  it was 314, and the kernel sees 271\n  [^\n]* has 4 bytes, but 8 bytes [^\n]*\n")
set(images module_global.ptx module_global.fatbin module_global.cubin)
cutwater_example_test(module_global cpu "^${use}${use}${use}${use}[^\n]*\n[^\n]*cannot run a cubin" ${images})
cutwater_example_test(module_global cuda "^${use}${use}${use}${use}${use}${use}$" ${images})
set_tests_properties(example.module_global.cpu example.module_global.cuda PROPERTIES FIXTURES_REQUIRED images)
