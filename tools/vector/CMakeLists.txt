# One file that works wherever it is copied, so it holds the C interface instead of linking it.
add_library(cutwater_vector SHARED allocations.cpp calls.cpp copies.cpp launches.cpp)
cutwater_configure(cutwater_vector)
target_link_libraries(cutwater_vector PRIVATE cutwater_capi cutwater)
set_target_properties(cutwater_vector PROPERTIES OUTPUT_NAME Vector)
cutwater_exports(cutwater_vector exports.map)
cutwater_embed(cutwater_vector vector_ptx kernels.cu DEPENDS functions.def)
