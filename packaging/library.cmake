# The library for C and C++, and the files by which CMake and pkg-config find it.

include(CMakePackageConfigHelpers)

add_library(leeward_library SHARED adapters/c/c_interface.cpp)
set_target_properties(leeward_library PROPERTIES
  OUTPUT_NAME leeward EXPORT_NAME leeward VERSION ${PROJECT_VERSION} SOVERSION 0)
target_sources(leeward_library PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/leeward/leeward.h include/leeward/leeward.hpp)
target_compile_features(leeward_library INTERFACE cxx_std_20)
target_link_libraries(leeward_library PRIVATE leeward_offline)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/leeward")
install(TARGETS leeward_library EXPORT leeward FILE_SET HEADERS INCLUDES DESTINATION include)
install(EXPORT leeward NAMESPACE leeward:: FILE leeward-config.cmake DESTINATION "${cmake_folder}")
write_basic_package_version_file(leeward-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
configure_file(packaging/leeward.pc.in leeward.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/leeward-config-version.cmake" DESTINATION "${cmake_folder}")
install(FILES "${PROJECT_BINARY_DIR}/leeward.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
