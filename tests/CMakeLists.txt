find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(leeward_tests
  allocation_counter.cpp
  asr/estimation_test.cpp
  asr/features_test.cpp
  asr/search_test.cpp
  dsp/full_scale_test.cpp
  dsp/kernels_test.cpp
  dsp/stft_test.cpp
  net/network_test.cpp
  nnsc/dictionary_test.cpp
  nnsc/solver_test.cpp
  noise/wind_synthesiser_test.cpp
  quality/comparison_test.cpp
  wind/cleaner_test.cpp)
target_include_directories(leeward_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(leeward_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/")
target_compile_options(leeward_tests PRIVATE -O1)
target_link_libraries(leeward_tests PRIVATE leeward_speech GTest::gtest_main PkgConfig::Highway)
gtest_discover_tests(leeward_tests DISCOVERY_MODE PRE_TEST)
