# Files and folders.
add_library(leeward_files STATIC
  ${io_sources} ${splice_sources} ${media_sources} ${report_sources} ${wind_job_sources}
  src/corpus/corpus.cpp
  src/corpus/kaldi_layout.cpp
  src/corpus/mono_reader.cpp
  src/corpus/text_files.cpp
  src/jobs/commands.cpp
  src/jobs/compare.cpp
  src/jobs/hearing.cpp
  src/jobs/hypotheses.cpp
  src/jobs/mix.cpp
  src/jobs/noise_library.cpp
  src/jobs/recognition_options.cpp
  src/jobs/recognize.cpp
  src/jobs/train.cpp
  src/jobs/utterances.cpp
  src/jobs/voices.cpp)
embed(leeward_files report_page src/report/page.html)
target_link_libraries(leeward_files PUBLIC leeward_speech
  PRIVATE PkgConfig::FFmpeg PkgConfig::Xiph nlohmann_json::nlohmann_json)
set_source_files_properties(src/corpus/kaldi_layout.cpp src/jobs/commands.cpp PROPERTIES COMPILE_OPTIONS -O0)
