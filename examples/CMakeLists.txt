foreach(name buffers_on_a_stream module_global strided_copies)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE cutwater::cutwater)
endforeach()

enable_language(C)
add_executable(add_and_square add_and_square.c)
target_link_libraries(add_and_square PRIVATE cutwater::c)
target_compile_options(add_and_square PRIVATE -Wall -Wextra -pedantic-errors)
set_target_properties(add_and_square PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)

find_program(CUTWATER_NVCC nvcc)
if(CUTWATER_NVCC)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/existing_cuda_code.cu)
  add_custom_command(
    OUTPUT existing_cuda_code
    COMMAND ${CUTWATER_NVCC} ${source} -o existing_cuda_code -I${PROJECT_SOURCE_DIR}/include
            -L$<TARGET_FILE_DIR:cutwater_c> -lcutwater_c -Xlinker -rpath=$<TARGET_FILE_DIR:cutwater_c>
    DEPENDS ${source} cutwater_c
    VERBATIM)
  add_custom_target(nvcc_example ALL DEPENDS existing_cuda_code)
endif()
