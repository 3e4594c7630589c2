# A stand-in for NVIDIA's runtime library, and the program that runs another with it. They lie side by side,
# in a folder of their own, so that nothing finds the stand-in by accident.
add_library(cutwater_cudart SHARED devices.cpp errors.cpp kernels.cpp memory.cpp pitched.cpp registry.cpp
                                   session.cpp streams.cpp)
add_executable(cutwater_exec exec.cpp)
foreach(target cutwater_cudart cutwater_exec)
  cutwater_configure(${target})
  target_link_libraries(${target} PRIVATE cutwater)
endforeach()

set_target_properties(cutwater_cudart PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13)
cutwater_exports(cutwater_cudart exports.map)

# `nvcc --default-stream per-thread` calls these under other names.
foreach(name Memcpy Memcpy2D Memcpy3D MemcpyFromSymbol MemcpyToSymbol Memset Memset2D Memset3D)
  target_link_options(cutwater_cudart PRIVATE LINKER:--defsym=cuda${name}_ptds=cuda${name}
                      LINKER:--defsym=cuda${name}Async_ptsz=cuda${name}Async)
endforeach()
foreach(name EventRecord EventRecordWithFlags FreeAsync LaunchCooperativeKernel LaunchHostFunc LaunchKernel
             LaunchKernelExC MallocAsync MemPrefetchAsync StreamAddCallback StreamAttachMemAsync StreamGetFlags
             StreamGetPriority StreamIsCapturing StreamQuery StreamSetAttribute StreamSynchronize StreamWaitEvent)
  target_link_options(cutwater_cudart PRIVATE LINKER:--defsym=cuda${name}_ptsz=cuda${name})
endforeach()
target_link_options(cutwater_cudart PRIVATE LINKER:--defsym=__cudaLaunchKernel_ptsz=cudaLaunchKernel)

set_target_properties(cutwater_exec PROPERTIES OUTPUT_NAME cutwater-exec)
add_dependencies(cutwater_exec cutwater_cudart)
