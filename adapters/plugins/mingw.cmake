# Builds for Windows with Debian's MinGW. The plugins take only headers from Debian's libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(fmt_DIR /usr/lib/x86_64-linux-gnu/cmake/fmt)
set(TBB_DIR /usr/lib/x86_64-linux-gnu/cmake/TBB)
set(CMAKE_FIND_LIBRARY_SUFFIXES .so)
set(CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
# GCC does not align the stack for AVX on Windows (its bug 54412), so the assembler must not rely on
# it. AVX-512 is left out, having never been run there.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -Wa,-muse-unaligned-vector-move -D_USE_MATH_DEFINES")
string(APPEND CMAKE_CXX_FLAGS_INIT " \"-DHWY_BROKEN_TARGETS=(HWY_AVX3|HWY_AVX3_DL)\"")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "-static -s")
