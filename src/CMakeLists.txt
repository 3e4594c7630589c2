add_library(cutwater STATIC)
add_library(cutwater::cutwater ALIAS cutwater)
target_compile_features(cutwater PUBLIC cxx_std_20)
target_include_directories(cutwater PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cutwater PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# From the bottom up: each layer uses only those before it.
add_subdirectory(core)
add_subdirectory(ptx)
add_subdirectory(backend/cpu)
add_subdirectory(backend/cuda)
add_subdirectory(compile)
add_subdirectory(runtime)
add_subdirectory(array)
