set(bundle "${PROJECT_BINARY_DIR}/lv2/leeward.lv2")

add_library(leeward_ladspa MODULE ladspa.cpp)
add_library(leeward_lv2 MODULE lv2.cpp)
set_target_properties(leeward_ladspa PROPERTIES PREFIX "")
set_target_properties(leeward_lv2 PROPERTIES
  PREFIX "" OUTPUT_NAME leeward LIBRARY_OUTPUT_DIRECTORY "${bundle}")
add_executable(lv2_manifest lv2_manifest.cpp)
foreach(target leeward_ladspa leeward_lv2 lv2_manifest)
  target_link_libraries(${target} PRIVATE leeward_core)
endforeach()
add_custom_command(TARGET leeward_lv2 POST_BUILD COMMAND lv2_manifest > "${bundle}/manifest.ttl")

# Hosts look in lib/ladspa and lib/lv2, even where other libraries go elsewhere.
install(TARGETS leeward_ladspa DESTINATION lib/ladspa)
install(TARGETS leeward_lv2 DESTINATION lib/lv2/leeward.lv2)
install(FILES "${bundle}/manifest.ttl" DESTINATION lib/lv2/leeward.lv2)
