find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)

pybind11_add_module(_core NO_EXTRAS calls.cpp module.cpp speech.cpp wind.cpp)
target_link_libraries(_core PRIVATE leeward_files nlohmann_json::nlohmann_json)
target_compile_options(_core PRIVATE -O1)
install(TARGETS _core DESTINATION leeward)
if(SKBUILD)
  install(TARGETS leeward DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  # Of the libraries that a release links in.
  install(FILES ${LEEWARD_NOTICES} DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
endif()
