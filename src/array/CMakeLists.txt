set(kernel_folder ${PROJECT_SOURCE_DIR}/kernels)
set(kernel_names
  columns.cuh cursor.cuh geometry.hpp indexing.cuh map.cuh nested.cuh operations.cuh reducers.cuh reduction.cuh
  rows.cuh tile.cuh types.cuh words.cuh)
list(TRANSFORM kernel_names PREPEND ${kernel_folder}/ OUTPUT_VARIABLE kernel_paths)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${kernel_folder} "-DNAMES=${kernel_names}" -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${kernel_paths} ${embed_script}
  VERBATIM)

cutwater_layer(array
  array.cpp layout.cpp ${embedded}
  plan/axes.cpp plan/map.cpp plan/plan.cpp plan/program.cpp plan/reductions.cpp plan/tile.cpp plan/tile_cost.cpp
  plan/tile_layout.cpp plan/tile_shape.cpp plan/words.cpp
  codegen/launcher.cpp codegen/source.cpp
  graph/assignment.cpp graph/bounds.cpp graph/builder.cpp graph/fuse_scope.cpp graph/graph.cpp graph/lowering.cpp
  graph/lowering_reductions.cpp graph/node.cpp graph/placement.cpp
  operations/assign.cpp operations/concat.cpp operations/copies.cpp operations/creation.cpp
  operations/elementwise.cpp operations/indexing.cpp operations/reductions.cpp operations/type_rules.cpp
  operations/views.cpp)
target_include_directories(cutwater_array PRIVATE ${kernel_folder})
