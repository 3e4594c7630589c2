find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_VERSION_MAJOR EQUAL 13 OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "Leaving out the tests of cutwater exec: they need nvcc 13")
  return()
endif()

set(source ${CMAKE_CURRENT_SOURCE_DIR}/program.cu)
add_custom_command(OUTPUT shared_program static_program DEPENDS ${source}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=compute_80 -lineinfo -c ${source} -o program.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=compute_80 -cudart shared program.o -o shared_program
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=compute_80 program.o -o static_program)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/calls.cu)
add_custom_command(OUTPUT calls DEPENDS ${source}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=compute_80 -cudart shared --default-stream per-thread ${source}
          -o calls)
add_custom_target(cudart_programs DEPENDS shared_program static_program calls)

cutwater_tests(cudart SOURCES exec_test.cpp LAYERS core)
add_dependencies(cudart_tests cudart_programs cutwater_exec)
target_compile_definitions(cudart_tests PRIVATE EXEC="$<TARGET_FILE:cutwater_exec>"
                           PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
