# A toolchain file for binaries that run on any Linux with glibc 2.28. scripts/manylinux.sh installs the compiler, and
# sets the two variables of the environment that are read here.
set(processor $ENV{MANYLINUX_PROCESSOR})
set(programs $ENV{MANYLINUX_TOOLCHAIN}/bin)

set(CMAKE_C_COMPILER ${programs}/${processor}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${programs}/${processor}-conda-linux-gnu-g++)
if(processor STREQUAL aarch64)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${programs}/qemu-execve-aarch64)
  set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)  # Its notes are about code from GCC 9 and before.
endif()

# An old system's C++ library lacks C++20, so each binary has its own, hidden from the rest of the process. The unwinder
# stays the system's, since glibc ends threads through that one.
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--exclude-libs,libstdc++.a")
endforeach()
