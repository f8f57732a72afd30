# Aligning a script to a recording. The first list knows no file.
add_library(leeward_align STATIC
  src/align/abbreviations.cpp
  src/align/aligner.cpp
  src/align/gaps.cpp
  src/align/listener.cpp
  src/align/locator.cpp
  src/align/script_graph.cpp
  src/align/search.cpp
  src/align/timed_script.cpp
  src/align/letter_to_sound.cpp
  src/align/numerals.cpp
  src/align/printing.cpp
  src/align/readings.cpp
  src/align/script.cpp
  src/align/spelling.cpp
  src/align/subtitles.cpp
  src/align/vocabulary.cpp
  src/align/voicing.cpp)
target_link_libraries(leeward_align PUBLIC leeward_speech
  PRIVATE ICU::uc nlohmann_json::nlohmann_json)

target_sources(leeward_files PRIVATE
  src/jobs/align.cpp
  src/jobs/align_english.cpp
  src/jobs/align_options.cpp
  src/jobs/align_output.cpp
  src/media/player_clock.cpp)
target_link_libraries(leeward_files PUBLIC leeward_align)
set(english_model "${PROJECT_SOURCE_DIR}/models/english.model")
set_source_files_properties(src/jobs/align_english.cpp PROPERTIES
  COMPILE_DEFINITIONS "ENGLISH_MODEL=\"${english_model}\""
  OBJECT_DEPENDS "${english_model}"
  SKIP_UNITY_BUILD_INCLUSION ON)
