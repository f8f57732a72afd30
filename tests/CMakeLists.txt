include(GoogleTest)

add_compile_definitions(FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/")

file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
if(NOT LEEWARD_FILES)
  list(FILTER unit_tests INCLUDE REGEX "^(dsp|net|nnsc|noise|offline|plugins|quality|wind)/")
endif()
if(NOT LEEWARD_PLUGINS)
  list(FILTER unit_tests EXCLUDE REGEX "^plugins/")
endif()
add_executable(leeward_tests ${unit_tests})
# These replace library functions, for the plugins that the tests load too.
target_sources(leeward_tests PRIVATE allocation_counter.cpp)
set_source_files_properties(allocation_counter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(leeward_tests PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(leeward_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(leeward_tests PRIVATE leeward_offline GTest::gtest_main PkgConfig::Highway ${CMAKE_DL_LIBS})
gtest_discover_tests(leeward_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

if(LEEWARD_PLUGINS)
  target_compile_definitions(leeward_tests PRIVATE
    LADSPA_PLUGIN="$<TARGET_FILE:leeward_ladspa>" LV2_PLUGIN="$<TARGET_FILE:leeward_lv2>")
  add_dependencies(leeward_tests leeward_ladspa leeward_lv2)
endif()

if(LEEWARD_FILES)
  add_library(fuzz_targets OBJECT fuzz/containers.cpp fuzz/targets.cpp)
  target_compile_options(fuzz_targets PRIVATE -O0)
  target_link_libraries(fuzz_targets PUBLIC leeward_files)
  add_executable(leeward_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
  target_link_libraries(leeward_fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
  target_link_libraries(leeward_tests PRIVATE fuzz_targets)
endif()
