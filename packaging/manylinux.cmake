# The toolchain file of manylinux.sh: libraries come from its folder, static, and never from /usr.
list(APPEND CMAKE_PREFIX_PATH "$ENV{LEEWARD_STATIC_LIBRARIES}")
set(CMAKE_IGNORE_PREFIX_PATH /usr /usr/local /)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
set(PKG_CONFIG_ARGN --static CACHE STRING "")
find_program(PKG_CONFIG_EXECUTABLE pkg-config PATHS ENV PATH)
