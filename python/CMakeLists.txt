if(NOT CUTWATER_PYTHON STREQUAL "AUTO")
  set(required REQUIRED)
endif()
find_package(Python 3.10 ${required} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET ${required})
endif()
if(NOT nanobind_FOUND)
  message(STATUS "Leaving out the Python package: it needs Python 3.10 or later, with nanobind")
  return()
endif()

# A domain of our own keeps our error translator and leak setting from other extensions.
nanobind_add_module(cutwater_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN cutwater
  src/base/array_likes.cpp
  src/base/array_object.cpp
  src/base/call.cpp
  src/base/conversions.cpp
  src/base/dtypes.cpp
  src/base/errors.cpp
  src/base/huge_integers.cpp
  src/base/keys.cpp
  src/base/masked_arrays.cpp
  src/base/numpy.cpp
  src/base/operands.cpp
  src/devices/benchmarks.cpp
  src/devices/devices.cpp
  src/devices/graphs.cpp
  src/devices/kernel_reports.cpp
  src/devices/memory.cpp
  src/devices/profiles.cpp
  src/devices/raw_pointers.cpp
  src/devices/scopes.cpp
  src/devices/settings.cpp
  src/extension.cpp
  src/functions/copies.cpp
  src/functions/creation.cpp
  src/functions/element_functions.cpp
  src/functions/elementwise.cpp
  src/functions/fft.cpp
  src/functions/host_values.cpp
  src/functions/indexing.cpp
  src/functions/linalg.cpp
  src/functions/products.cpp
  src/functions/random.cpp
  src/functions/reductions.cpp
  src/functions/routines.cpp
  src/functions/types.cpp
  src/functions/views.cpp
  src/interop/capsules.cpp
  src/interop/exports.cpp
  src/interop/files.cpp
  src/interop/foreign_streams.cpp
  src/interop/frameworks.cpp
  src/interop/imports.cpp
  src/launches/host_structs.cpp
  src/launches/kernel_object.cpp
  src/launches/launch_arguments.cpp
  src/launches/modules.cpp)
cutwater_configure(cutwater_python)
cutwater_batch_by_folder(cutwater_python)
target_include_directories(cutwater_python PRIVATE src)
target_link_libraries(cutwater_python PRIVATE cutwater)
target_compile_definitions(cutwater_python PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}")

# With links to the Python source beside the extension, this folder of the build is importable.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cutwater)
set_target_properties(cutwater_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set(source ${CMAKE_CURRENT_SOURCE_DIR}/cutwater)
file(GLOB_RECURSE package_files RELATIVE ${source} CONFIGURE_DEPENDS cutwater/*.py cutwater/*.pyi cutwater/*.cuh
     cutwater/py.typed)
foreach(name IN LISTS package_files)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${source}/${name} ${package}/${name} COPY_ON_ERROR SYMBOLIC)  # On Windows, a link takes a privilege.
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/tools/command ${package}/bin RESULT ignored SYMBOLIC)

if(SKBUILD)
  install(TARGETS cutwater_python LIBRARY DESTINATION .)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia.cuda_nvrtc as nvrtc; print(next(iter(nvrtc.__path__)))"
                  OUTPUT_VARIABLE nvrtc_wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(nvrtc_wheel AND WIN32)
    set(CUTWATER_NVRTC ${nvrtc_wheel}/bin PARENT_SCOPE)
  elseif(nvrtc_wheel)
    set(CUTWATER_NVRTC ${nvrtc_wheel}/lib PARENT_SCOPE)
  endif()
endif()
