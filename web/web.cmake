# The page's module, under Emscripten. `make web` builds the libraries first, and calls this.
set(libraries "${PROJECT_BINARY_DIR}/libraries")

foreach(name task_arena task_group)
  file(CONFIGURE OUTPUT "one_thread/tbb/${name}.h" CONTENT "#include \"adapters/web/one_thread.h\"\n")
endforeach()
include_directories(SYSTEM "${libraries}/include" "${PROJECT_BINARY_DIR}/one_thread")
foreach(library fmt::fmt nlohmann_json::nlohmann_json PkgConfig::Highway TBB::tbb)
  add_library(${library} INTERFACE IMPORTED)
endforeach()

set(features -msimd128 -mbulk-memory -mnontrapping-fptoint -fwasm-exceptions)
target_compile_options(leeward_core PUBLIC ${features})
target_compile_definitions(leeward_core PUBLIC FMT_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)
target_include_directories(leeward_core SYSTEM PUBLIC "${libraries}/include")

# The linker drops what the page never calls, such as the other methods and the loop over folders.
add_executable(cleaner
  adapters/web/audition.cpp adapters/web/module.cpp src/offline/cleaner.cpp src/report/picture.cpp
  src/jobs/clean.cpp src/jobs/routes.cpp src/media/seeking_reader.cpp
  ${io_sources} ${splice_sources} ${media_sources})
set_target_properties(cleaner leeward_core PROPERTIES POSITION_INDEPENDENT_CODE OFF UNITY_BUILD_BATCH_SIZE 25)
set_target_properties(leeward_offline PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_directories(cleaner PRIVATE "${libraries}/lib")
target_link_libraries(cleaner PRIVATE leeward_core avformat avcodec swresample avutil mp3lame FLAC ogg embind)

# With assertions, it takes the C library that comes built; without, Emscripten first compiles another.
target_link_options(cleaner PRIVATE ${features} -O1 -sASSERTIONS --no-entry -Wl,--strip-all
  -sMODULARIZE -sEXPORT_NAME=createLeeward -sENVIRONMENT=worker -sEXPORTED_RUNTIME_METHODS=FS
  -sWASM_BIGINT -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=2MB)
file(GLOB archives "${libraries}/lib/*.a")
set_target_properties(cleaner PROPERTIES LINK_DEPENDS "${archives}")
