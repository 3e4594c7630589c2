set(lane_loops decode/bits.cpp decode/comparison.cpp decode/conversion.cpp decode/draft.cpp
               decode/floating.cpp decode/integer.cpp decode/warp.cpp lanes/movement.cpp execute/access.cpp
               execute/matrix.cpp)

cutwater_layer(cpu ${lane_loops}
  device.cpp module.cpp stream.cpp
  check/checker.cpp check/history.cpp check/unwritten.cpp
  decode/assemble.cpp decode/atomic.cpp decode/control.cpp decode/decoder.cpp decode/kernel.cpp
  decode/memory.cpp decode/order.cpp decode/scope.cpp decode/simplify.cpp decode/special_registers.cpp
  decode/matrix.cpp decode/video.cpp
  execute/atomic.cpp execute/barriers.cpp execute/block.cpp execute/compute.cpp execute/control.cpp
  execute/fault.cpp execute/frame.cpp execute/grid.cpp execute/registers.cpp execute/span.cpp
  execute/system_calls.cpp execute/warp.cpp
  lanes/versions.cpp
  memory/address_space.cpp memory/written.cpp
  queue/queue.cpp queue/thread_pool.cpp)

# Each PTX operation rounds once and sets no flags, and lanes are read as whatever type an operation names.
target_compile_options(cutwater_cpu PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                       -fno-strict-aliasing)
set_source_files_properties(${lane_loops} PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

# Its time goes into its loops and not its headers, so batches would gain little.
set_target_properties(cutwater_cpu PROPERTIES UNITY_BUILD OFF)
