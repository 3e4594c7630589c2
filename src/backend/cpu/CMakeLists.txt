cutwater_layer(cpu
  device.cpp module.cpp stream.cpp
  check/checker.cpp check/history.cpp check/ordering.cpp check/races.cpp check/tally.cpp check/unwritten.cpp
  memory/address_space.cpp memory/poison.cpp memory/region_set.cpp memory/slabs.cpp memory/written.cpp
  queue/queue.cpp queue/thread_pool.cpp
  lanes/versions.cpp
  execute/atomic.cpp execute/barriers.cpp execute/block.cpp execute/compute.cpp execute/control.cpp
  execute/fault.cpp execute/frame.cpp execute/grid.cpp execute/outputs.cpp execute/registers.cpp
  execute/reports.cpp execute/span.cpp execute/system_calls.cpp execute/warp.cpp
  decode/assemble.cpp decode/atomic.cpp decode/control.cpp decode/decoder.cpp decode/fuse.cpp
  decode/kernel.cpp decode/matrix.cpp decode/memory.cpp decode/order.cpp decode/scope.cpp decode/simplify.cpp
  decode/special_registers.cpp decode/video.cpp)

# These hold the loops over lanes. They are a target apart, because a source with flags of its own joins no batch.
cutwater_layer(cpu_loops
  decode/bits.cpp decode/bytes.cpp decode/comparison.cpp decode/conversion.cpp decode/draft.cpp
  decode/floating.cpp decode/integer.cpp decode/warp.cpp
  execute/access.cpp execute/matrix.cpp lanes/movement.cpp)
target_compile_options(cutwater_cpu_loops PRIVATE -ftree-vectorize)

# Each PTX operation rounds once and sets no flags, and lanes are read as whatever type an operation names.
foreach(target cutwater_cpu cutwater_cpu_loops)
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                         -fno-strict-aliasing)
endforeach()
