# A toolchain file that builds for Windows on x86-64 from Linux. scripts/windows.sh installs the compiler and Wine, and
# sets the variable of the environment that is read here.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER $ENV{WINDOWS_TOOLCHAIN}/bin/x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER $ENV{WINDOWS_TOOLCHAIN}/bin/x86_64-w64-mingw32-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
