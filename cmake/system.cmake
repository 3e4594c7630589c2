# What differs between the systems. CUTWATER_SYSTEM names the folder of src/core/system that is built.
if(MSVC)
  message(FATAL_ERROR "cutwater builds with GCC or Clang. On Windows, install the wheel, whose cutwater_c.dll any "
                      "compiler can use, or build with MinGW-w64's GCC for the Universal CRT.")
endif()

if(WIN32)
  set(CUTWATER_SYSTEM windows)
  set(CUTWATER_SYSTEM_LIBRARIES advapi32 ntdll)
  set(CUTWATER_SHARED_LIBDIR ${CMAKE_INSTALL_FULL_BINDIR})

  # Each DLL and program holds its own C++ runtime, and has the name that Microsoft's tools would give it.
  add_link_options(-static)
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  set(CMAKE_IMPORT_LIBRARY_PREFIX "")
  set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)

  # GCC cannot align the stack for AVX on Windows (its bug 54412), so no move may rely on that.
  add_compile_options(-Wa,-mbig-obj $<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
else()
  set(CUTWATER_SYSTEM linux)
  set(CUTWATER_SYSTEM_LIBRARIES ${CMAKE_DL_LIBS})
  set(CUTWATER_SHARED_LIBDIR ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
