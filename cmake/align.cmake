# Aligning a script to a recording.
target_sources(leeward_files PRIVATE
  src/jobs/align.cpp
  src/jobs/align_options.cpp)
