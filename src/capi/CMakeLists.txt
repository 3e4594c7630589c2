add_library(cutwater_capi OBJECT arrays.cpp bodies_algebra.cpp bodies_layout.cpp bodies_numerics.cpp conversions.cpp
            devices.cpp dlpack.cpp functions.cpp generators.cpp handles.cpp invocation.cpp kernels.cpp measuring.cpp
            memory.cpp modules.cpp operations.cpp process.cpp properties.cpp settings.cpp status.cpp thread_text.cpp
            values.cpp)
cutwater_configure(cutwater_capi)
set_source_files_properties(status.cpp PROPERTIES COMPILE_DEFINITIONS CUTWATER_VERSION="${PROJECT_VERSION}")

add_library(cutwater_c SHARED)
add_library(cutwater::c ALIAS cutwater_c)
target_link_libraries(cutwater_c PRIVATE cutwater_capi cutwater)
target_include_directories(cutwater_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(cutwater_c PROPERTIES EXPORT_NAME c SOVERSION ${PROJECT_VERSION_MAJOR})
cutwater_exports(cutwater_c exports.map)
