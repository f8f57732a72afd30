cmake_minimum_required(VERSION 3.25)
project(leeward VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Takes wind out of recordings, and recognises speech in noise")
include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(CMAKE_UNITY_BUILD "Compile several files at once, which halves the time" ON)
option(LEEWARD_FILES "Build the command and all else that needs FFmpeg" ON)
option(LEEWARD_PLUGINS "Build the LADSPA and LV2 plugins" ON)
option(LEEWARD_PYTHON "Build the Python module" OFF)
option(LEEWARD_TESTS "Build the tests" ${LEEWARD_FILES})
option(LEEWARD_BENCHMARKS "Build the kernel benchmarks" OFF)

if(NOT EMSCRIPTEN)
  include(cmake/libraries.cmake)
endif()

include_directories(. src)
add_compile_definitions(LEEWARD_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overread)  # false alarms in std::string: its bug 105329
endif()
# These let loops vectorise, and change no finite result.
add_compile_options(-fno-math-errno -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)

if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  foreach(name concurrent_queue global_control info parallel_for parallel_for_each parallel_invoke
               task_arena task_group)
    file(CONFIGURE OUTPUT "plain_tbb/tbb/${name}.h" CONTENT "#include \"tests/plain_tbb.h\"\n")
  endforeach()
  include_directories("${PROJECT_BINARY_DIR}/plain_tbb")
endif()

function(embed target name file)
  set(output "${PROJECT_BINARY_DIR}/embedded/${name}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DINPUT=${PROJECT_SOURCE_DIR}/${file}"
            "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS "${file}" cmake/embed.cmake VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# The engine and the network. It knows no thread, no file and no FFmpeg.
add_library(leeward_core STATIC
  src/dsp/audio_processor.cpp
  src/dsp/fft.cpp
  src/dsp/full_scale.cpp
  src/dsp/kernels.cpp
  src/dsp/neural_kernels.cpp
  src/dsp/packed_layers.cpp
  src/dsp/stft.cpp
  src/net/band_mixer.cpp
  src/net/encoder.cpp
  src/net/head.cpp
  src/net/model.cpp
  src/net/scout.cpp
  src/net/tensors.cpp
  src/net/trunk.cpp
  src/wind/detection.cpp
  src/wind/directions.cpp
  src/wind/engine.cpp
  src/wind/finisher.cpp
  src/wind/gate.cpp
  src/wind/live_stream.cpp
  src/wind/marks.cpp
  src/wind/methods/network.cpp)
# Fused multiplications would keep the differences between two copies of a channel from being zero.
target_compile_options(leeward_core PRIVATE -ffp-contract=off)
# Highway includes these again for each instruction set. Even a build for checking needs them fast.
set_source_files_properties(src/dsp/fft.cpp src/dsp/kernels.cpp src/dsp/neural_kernels.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-ffp-contract=fast;$<$<CONFIG:Debug>:-O1$<SEMICOLON>-fno-sanitize=null,alignment,object-size,pointer-overflow>")
# Otherwise GCC keeps two copies of each integer sum in a tile, and runs out of registers.
set_property(SOURCE src/dsp/neural_kernels.cpp APPEND PROPERTY
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)
embed(leeward_core net_weights models/net.weights)
# The kernels keep vectors in arrays, which Arm's and RISC-V's sizeless vectors do not allow.
target_compile_definitions(leeward_core
  PUBLIC "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
# The tests compare each instruction set with plain C++, which Highway leaves out if it needs none.
if(LEEWARD_TESTS AND (Highway_VERSION VERSION_GREATER 1.0.3 OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES x86_64)
   AND NOT EMSCRIPTEN)
  target_compile_definitions(leeward_core PUBLIC HWY_COMPILE_ALL_ATTAINABLE)
endif()
target_link_libraries(leeward_core
  PUBLIC fmt::fmt PRIVATE PkgConfig::Highway nlohmann_json::nlohmann_json)
# Only its C++ header is used.
target_include_directories(leeward_core SYSTEM PRIVATE ${KissFFT_INCLUDE_DIRS})

# Whole recordings on all threads, the papers' methods, and noise. It knows no file either.
add_library(leeward_offline STATIC
  src/nnsc/dictionary.cpp
  src/nnsc/learner.cpp
  src/nnsc/separation.cpp
  src/nnsc/solver.cpp
  src/noise/impact_synthesiser.cpp
  src/noise/mixer.cpp
  src/noise/sources.cpp
  src/noise/wind_synthesiser.cpp
  src/offline/cleaner.cpp
  src/offline/in_memory.cpp
  src/quality/comparison.cpp
  src/wind/methods/choice.cpp
  src/wind/methods/sparse_coding.cpp
  src/wind/methods/subtraction.cpp
  src/wind/methods/wiener.cpp)
embed(leeward_offline wind_dictionary models/wind.dictionary)
target_link_libraries(leeward_offline PUBLIC leeward_core TBB::tbb PRIVATE nlohmann_json::nlohmann_json)

include(cmake/cleaning.cmake)
if(EMSCRIPTEN)
  # It supplies the libraries that the targets above name, and makes the page's module.
  include(web/web.cmake)
  return()
endif()

if(LEEWARD_PLUGINS)
  add_subdirectory(adapters/plugins)
endif()
if(NOT SKBUILD)
  include(packaging/library.cmake)
endif()
if(LEEWARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NOT LEEWARD_FILES)
  return()
endif()

include(cmake/speech.cmake)
include(cmake/files.cmake)
include(cmake/align.cmake)

add_executable(leeward
  adapters/cli/arguments.cpp adapters/cli/commands.cpp adapters/cli/main.cpp adapters/cli/tables.cpp
  adapters/cli/terminal.cpp)
target_link_libraries(leeward PRIVATE leeward_files CLI11::CLI11 nlohmann_json::nlohmann_json)
# Parsing runs once, and optimising it takes longer than building the rest of the command.
target_compile_options(leeward PRIVATE -O0)

add_executable(render_wind EXCLUDE_FROM_ALL training/render_wind.cpp)
target_link_libraries(render_wind PRIVATE leeward_offline CLI11::CLI11)

add_executable(bench_features EXCLUDE_FROM_ALL bench/features.cpp)
target_link_libraries(bench_features PRIVATE leeward_files)

add_executable(bench_live EXCLUDE_FROM_ALL bench/live.cpp)
target_link_libraries(bench_live PRIVATE leeward_offline)

if(NOT SKBUILD)
  include(packaging/package.cmake)
endif()
if(LEEWARD_PYTHON)
  add_subdirectory(adapters/python)
endif()
if(LEEWARD_BENCHMARKS)
  add_subdirectory(bench)
endif()
