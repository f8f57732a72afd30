# Files and folders.
pkg_check_modules(Xiph REQUIRED IMPORTED_TARGET flac ogg)
add_library(leeward_files STATIC
  src/io/file.cpp
  src/io/folder.cpp
  src/io/output_plan.cpp
  src/io/path.cpp
  src/io/pending_file.cpp
  src/io/scratch_file.cpp
  src/io/whole_file.cpp
  src/splice/bare_stream.cpp
  src/splice/edit.cpp
  src/splice/flac.cpp
  src/splice/matroska_census.cpp
  src/splice/mp4.cpp
  src/splice/mp4_box.cpp
  src/splice/mp4_description.cpp
  src/splice/mp4_offsets.cpp
  src/splice/mp4_samples.cpp
  src/splice/mxf.cpp
  src/splice/ogg.cpp
  src/splice/tags.cpp
  src/splice/transport_stream.cpp
  src/splice/wave.cpp
  src/media/audio_reader.cpp
  src/media/base64.cpp
  src/media/byte_stream.cpp
  src/media/decoder.cpp
  src/media/encoder.cpp
  src/media/encoder_settings.cpp
  src/media/ffmpeg.cpp
  src/media/flac_encoder.cpp
  src/media/format_choice.cpp
  src/media/input.cpp
  src/media/losses.cpp
  src/media/media_files.cpp
  src/media/mp3_clip.cpp
  src/media/muxed_output.cpp
  src/media/muxer.cpp
  src/media/resampler.cpp
  src/media/resemblance.cpp
  src/media/rewrite.cpp
  src/media/sound.cpp
  src/media/spliced_output.cpp
  src/media/track.cpp
  src/corpus/corpus.cpp
  src/corpus/kaldi_layout.cpp
  src/corpus/mono_reader.cpp
  src/corpus/text_files.cpp
  src/report/index.cpp
  src/report/picture.cpp
  src/report/report.cpp
  src/jobs/clean.cpp
  src/jobs/cleaners.cpp
  src/jobs/commands.cpp
  src/jobs/compare.cpp
  src/jobs/detect.cpp
  src/jobs/dictionaries.cpp
  src/jobs/figures.cpp
  src/jobs/hearing.cpp
  src/jobs/hypotheses.cpp
  src/jobs/items.cpp
  src/jobs/mix.cpp
  src/jobs/noise_library.cpp
  src/jobs/option.cpp
  src/jobs/recognition_options.cpp
  src/jobs/recognize.cpp
  src/jobs/rewriting.cpp
  src/jobs/routes.cpp
  src/jobs/times.cpp
  src/jobs/train.cpp
  src/jobs/utterances.cpp)
embed(leeward_files report_page src/report/page.html)
target_link_libraries(leeward_files PUBLIC leeward_speech
  PRIVATE PkgConfig::FFmpeg PkgConfig::Xiph nlohmann_json::nlohmann_json)
set_source_files_properties(src/corpus/kaldi_layout.cpp src/jobs/commands.cpp PROPERTIES COMPILE_OPTIONS -O0)
