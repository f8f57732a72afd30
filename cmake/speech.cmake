# Recognition, voting and scoring. It knows no file either.
add_library(leeward_speech STATIC
  src/asr/adaptation.cpp
  src/asr/conditions.cpp
  src/asr/decoder.cpp
  src/asr/ensemble.cpp
  src/asr/estimation.cpp
  src/asr/features.cpp
  src/asr/filterbank.cpp
  src/asr/grammar.cpp
  src/asr/lexicon.cpp
  src/asr/masking.cpp
  src/asr/mixture.cpp
  src/asr/model.cpp
  src/asr/ngram.cpp
  src/asr/pieces.cpp
  src/asr/projection.cpp
  src/asr/recogniser.cpp
  src/asr/scorer.cpp
  src/asr/search_graph.cpp
  src/asr/trainer.cpp
  src/asr/training_set.cpp
  src/asr/tying.cpp
  src/transcript/alignment.cpp
  src/transcript/formats.cpp
  src/transcript/punctuation.cpp
  src/transcript/rover.cpp
  src/transcript/scoring.cpp
  src/transcript/spreadsheet.cpp
  src/transcript/text.cpp
  src/transcript/text_grid.cpp
  src/transcript/timit.cpp
  src/transcript/transcript.cpp
  src/transcript/whisper.cpp)
target_link_libraries(leeward_speech PUBLIC leeward_offline
  PRIVATE Eigen3::Eigen ICU::uc nlohmann_json::nlohmann_json)
