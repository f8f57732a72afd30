# Aligning a script to a recording.
target_sources(leeward_files PRIVATE
  src/jobs/align.cpp
  src/jobs/align_english.cpp
  src/jobs/align_options.cpp)
set(english_model "${PROJECT_SOURCE_DIR}/models/english.model")
set_source_files_properties(src/jobs/align_english.cpp PROPERTIES
  COMPILE_DEFINITIONS "ENGLISH_MODEL=\"${english_model}\""
  OBJECT_DEPENDS "${english_model}"
  SKIP_UNITY_BUILD_INCLUSION ON)
