# Finds every library. If some are missing, it names them all, with Debian's packages of them.

macro(note_if_missing name title debian)
  if(NOT ${name}_FOUND)
    list(APPEND missing_titles "${title}")
    list(APPEND missing_debian "${debian}")
  endif()
endmacro()

# The remaining arguments go to find_package.
macro(need_package name title debian)
  find_package(${name} QUIET ${ARGN})
  note_if_missing(${name} "${title}" "${debian}")
endmacro()

# The remaining arguments are pkg-config's modules.
macro(need_modules name title debian)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${ARGN})
    note_if_missing(${name} "${title}" "${debian}")
  endif()
endmacro()

need_package(PkgConfig pkg-config pkg-config)
need_package(fmt fmt libfmt-dev)
need_package(nlohmann_json nlohmann-json nlohmann-json3-dev)
need_package(TBB oneTBB libtbb-dev)
need_modules(Highway Highway libhwy-dev libhwy)
need_modules(KissFFT "KISS FFT" libkissfft-dev kissfft-float)
if(LEEWARD_FILES)
  need_package(CLI11 CLI11 libcli11-dev)
  need_package(Eigen3 Eigen libeigen3-dev)
  need_package(ICU ICU libicu-dev COMPONENTS uc)
  need_modules(FFmpeg "FFmpeg 5.1 or later" "libavformat-dev libavcodec-dev libavutil-dev libswresample-dev"
    libavformat>=59.27 libavcodec libavutil libswresample)
  need_modules(Xiph "libFLAC and libogg" "libflac-dev libogg-dev" flac ogg)
endif()
if(LEEWARD_TESTS)
  need_package(GTest "GoogleTest (unless -DLEEWARD_TESTS=OFF)" libgtest-dev)
endif()

if(missing_titles)
  list(JOIN missing_titles ", " missing_titles)
  list(JOIN missing_debian " " missing_debian)
  message(FATAL_ERROR "Install the development files of ${missing_titles}. On Debian or Ubuntu:
  sudo apt-get install ${missing_debian}
")
endif()
