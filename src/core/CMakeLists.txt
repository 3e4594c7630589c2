cutwater_layer(core
  gpu_models.cpp settings.cpp text.cpp
  formats/demangle.cpp formats/demangled_size.cpp formats/json.cpp formats/npy.cpp
  numbers/dtype.cpp numbers/half.cpp numbers/scalar.cpp
  reports/kernel_report.cpp reports/page.cpp reports/suppressions.cpp
  system/address_limit.cpp system/files.cpp system/host_pages.cpp system/nvtx.cpp system/process.cpp
  system/shared_library.cpp system/shared_pages.cpp
  threads/blocking.cpp threads/cores.cpp threads/deep_stack.cpp threads/exit_guard.cpp threads/fork.cpp
  threads/parallel_copy.cpp threads/side_by_side.cpp threads/thread_token.cpp)
