set(kernel_folder ${PROJECT_SOURCE_DIR}/kernels)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp)
file(GLOB_RECURSE kernel_files RELATIVE ${kernel_folder} CONFIGURE_DEPENDS ${kernel_folder}/*.cuh ${kernel_folder}/*.hpp)
cutwater_device_files(${embedded} array/codegen/kernel_files.hpp detail::kernel_files ${kernel_folder} ${kernel_files})

cutwater_layer(array
  array.cpp
  codegen/launcher.cpp
  codegen/routine.cpp
  codegen/source.cpp
  fft/cufft.cpp
  fft/frequencies.cpp
  fft/host.cpp
  fft/line_transform.cpp
  fft/steps.cpp
  fft/transforms.cpp
  graph/assignment.cpp
  graph/bounds.cpp
  graph/builder.cpp
  graph/fuse_scope.cpp
  graph/graph.cpp
  graph/lowering.cpp
  graph/lowering_gathers.cpp
  graph/lowering_reductions.cpp
  graph/node.cpp
  graph/placement.cpp
  layout.cpp
  libraries/library_call.cpp
  libraries/nvidia.cpp
  operations/arranging.cpp
  operations/assign.cpp
  operations/concat.cpp
  operations/copies.cpp
  operations/creation.cpp
  operations/diagonals.cpp
  operations/differences.cpp
  operations/dtype_info.cpp
  operations/element_function.cpp
  operations/element_views.cpp
  operations/elementwise.cpp
  operations/indexing.cpp
  operations/npy.cpp
  operations/numerics.cpp
  operations/reductions.cpp
  operations/splitting.cpp
  operations/stacking.cpp
  operations/statistics.cpp
  operations/type_rules.cpp
  operations/views.cpp
  plan/axes.cpp
  plan/gathers.cpp
  plan/map.cpp
  plan/plan.cpp
  plan/program.cpp
  plan/reductions.cpp
  plan/tile.cpp
  plan/tile_cost.cpp
  plan/tile_layout.cpp
  plan/tile_shape.cpp
  plan/words.cpp
  routines/compaction.cpp
  routines/cumulative.cpp
  routines/searching.cpp
  ${embedded})
target_include_directories(cutwater_array PRIVATE ${kernel_folder})
