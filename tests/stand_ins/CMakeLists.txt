# The CUDA backend's own tests, with the stand-in as their driver. Some of them misuse it on purpose.
# Five cannot pass there: one needs a cubin, one counts the host's allocations, which the stand-in adds to,
# one must exit with status 0 after a fault, and two need cuFFT and cuSOLVER.
set(left_out *.OverAlignedStruct*:On/Heap.*:*.FaultIsThrownOnce*:*.TransformAsNumPy*:*.SolveAndFactorize*)
foreach(name runtime launch capi threads transfer)
  if(TARGET ${name}_tests)
    add_test(NAME stand_in.${name}
             COMMAND cutwater_exec --ignore misuse $<TARGET_FILE:${name}_tests> --gtest_filter=*cuda*-${left_out})
  endif()
endforeach()

find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_VERSION_MAJOR EQUAL 13 OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "Leaving out the tests of cutwater exec: they need nvcc 13")
  return()
endif()

cutwater_tests(exec SOURCES exec_test.cpp LAYERS core)
add_dependencies(exec_tests cutwater_exec)
target_compile_definitions(exec_tests PRIVATE EXEC="$<TARGET_FILE:cutwater_exec>"
                           PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")

# Has nvcc build the program `name` from SOURCES, with the OPTIONS.
function(cuda_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_custom_command(OUTPUT ${name} DEPENDS ${arg_SOURCES} expect.hpp
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=compute_80 -lineinfo ${arg_SOURCES} ${arg_OPTIONS} -o ${name})
  add_custom_target(${name}_program DEPENDS ${name})
  add_dependencies(exec_tests ${name}_program)
endfunction()

cuda_program(ordinary SOURCES program.cu OPTIONS -cudart shared)
cuda_program(calls SOURCES calls.cu OPTIONS -cudart shared --default-stream per-thread)
cuda_program(sound SOURCES sound.cu other_unit.cu OPTIONS -cudart shared -rdc=true)
cuda_program(mistakes SOURCES mistakes.cu OPTIONS -cudart shared)
cuda_program(static_runtime SOURCES mistakes.cu)
cuda_program(driver SOURCES driver.cu OPTIONS -lcuda)
if(TARGET CUDA::cublas)
  cuda_program(blas SOURCES blas.cu OPTIONS -cudart shared -lcublas)
  target_compile_definitions(exec_tests PRIVATE HAS_CUBLAS)
endif()
