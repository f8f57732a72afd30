# Files and folders.
add_library(leeward_files STATIC
  src/jobs/batch.cpp
  src/jobs/clean.cpp
  src/jobs/cleaners.cpp
  src/jobs/compare.cpp
  src/jobs/corpus.cpp
  src/jobs/detect.cpp
  src/jobs/dictionaries.cpp
  src/jobs/hypotheses.cpp
  src/jobs/kaldi_layout.cpp
  src/jobs/mix.cpp
  src/jobs/mono_reader.cpp
  src/jobs/noise_library.cpp
  src/jobs/oracle.cpp
  src/jobs/recognize.cpp
  src/jobs/text_files.cpp
  src/jobs/train.cpp
  src/jobs/utterances.cpp
  src/media/audio_reader.cpp
  src/media/container_checks.cpp
  src/media/decoder.cpp
  src/media/embedding.cpp
  src/media/encoder.cpp
  src/media/ffmpeg.cpp
  src/media/folder.cpp
  src/media/format_choice.cpp
  src/media/input.cpp
  src/media/muxed_output.cpp
  src/media/pending_file.cpp
  src/media/resampler.cpp
  src/media/rewrite.cpp
  src/media/scratch_file.cpp
  src/media/spliced_output.cpp
  src/media/whole_file.cpp
  src/report/picture.cpp
  src/report/report.cpp)
embed(leeward_files report_page src/report/page.html)
target_link_libraries(leeward_files PUBLIC leeward_speech
  PRIVATE PkgConfig::FFmpeg nlohmann_json::nlohmann_json)
set_source_files_properties(src/jobs/kaldi_layout.cpp PROPERTIES COMPILE_OPTIONS -O0)
