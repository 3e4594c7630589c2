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
  src/arranging.cpp
  src/array_likes.cpp
  src/array_object.cpp
  src/call.cpp
  src/capsules.cpp
  src/conversions.cpp
  src/copies.cpp
  src/creation.cpp
  src/cumulative.cpp
  src/devices.cpp
  src/dtypes.cpp
  src/elementwise.cpp
  src/elementwise_options.cpp
  src/errors.cpp
  src/exports.cpp
  src/extension.cpp
  src/fft.cpp
  src/files.cpp
  src/foreign_streams.cpp
  src/graphs.cpp
  src/host_structs.cpp
  src/host_values.cpp
  src/imports.cpp
  src/indexing.cpp
  src/inspection.cpp
  src/joining.cpp
  src/kernel_object.cpp
  src/keys.cpp
  src/launch_arguments.cpp
  src/linalg.cpp
  src/measuring.cpp
  src/memory.cpp
  src/methods.cpp
  src/modules.cpp
  src/neighbours.cpp
  src/numerics.cpp
  src/numpy.cpp
  src/numpy_protocols.cpp
  src/operands.cpp
  src/output.cpp
  src/pickling.cpp
  src/products.cpp
  src/random.cpp
  src/raw_pointers.cpp
  src/reductions.cpp
  src/scopes.cpp
  src/searching.cpp
  src/sets.cpp
  src/settings.cpp
  src/signatures.cpp
  src/sorting.cpp
  src/views.cpp)
cutwater_configure(cutwater_python)
target_link_libraries(cutwater_python PRIVATE cutwater)
target_link_options(cutwater_python PRIVATE LINKER:--wrap=PyErr_SetString) # See src/errors.cpp.
target_compile_definitions(cutwater_python PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}")

# With links to the Python source beside the extension, this folder of the build is importable.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cutwater)
set_target_properties(cutwater_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set(source ${CMAKE_CURRENT_SOURCE_DIR}/cutwater)
file(GLOB_RECURSE package_files RELATIVE ${source} CONFIGURE_DEPENDS cutwater/*.py cutwater/*.pyi cutwater/py.typed)
foreach(name IN LISTS package_files)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${source}/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/tools/command ${package}/bin SYMBOLIC)

if(SKBUILD)
  install(TARGETS cutwater_python LIBRARY DESTINATION .)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia.cu13.lib as lib; print(next(iter(lib.__path__)))"
                  OUTPUT_VARIABLE nvrtc_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(nvrtc_folder)
    set(CUTWATER_NVRTC ${nvrtc_folder} PARENT_SCOPE)
  endif()
endif()
