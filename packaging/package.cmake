# The program with its manual and completion, and a Debian package of everything.

add_custom_command(OUTPUT leeward.1
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/manual" "$<TARGET_FILE:leeward>" > leeward.1
  DEPENDS leeward packaging/manual)
add_custom_target(manual_page ALL DEPENDS leeward.1)
install(TARGETS leeward)
install(FILES "${PROJECT_BINARY_DIR}/leeward.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/completion.bash RENAME leeward
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES LICENSE docs/model-card.md models/CREDITS.md models/credits.tsv models/english.terms
  TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT Leeward)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
