# Each system's folder defines what the headers in system/ declare.
set(system_sources files.cpp installations.cpp memory.cpp process.cpp shared_library.cpp threads.cpp)
if(WIN32)
  list(APPEND system_sources permissions.cpp win32.cpp)
else()
  list(APPEND system_sources programs.cpp shared_pages.cpp)
endif()
list(TRANSFORM system_sources PREPEND system/${CUTWATER_SYSTEM}/)

cutwater_layer(core
  gpu_models.cpp settings.cpp text.cpp
  formats/demangle.cpp formats/demangled_size.cpp formats/json.cpp formats/npy.cpp formats/pattern.cpp
  numbers/dtype.cpp numbers/half.cpp numbers/scalar.cpp
  reports/kernel_report.cpp reports/page.cpp reports/suppressions.cpp
  system/address_limit.cpp system/files.cpp system/nvtx.cpp
  threads/blocking.cpp threads/deep_stack.cpp threads/exit_guard.cpp threads/fork.cpp threads/parallel_copy.cpp
  threads/side_by_side.cpp threads/thread_token.cpp
  ${system_sources})
if(WIN32)
  target_compile_definitions(cutwater_core PRIVATE WIN32_LEAN_AND_MEAN)
endif()
