# `cmake --install`: the command, the two libraries and what find_package(robam) reads.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/robam)
set_target_properties(robam_media PROPERTIES EXPORT_NAME media)
set_target_properties(robam_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS robam_cli)
install(TARGETS robam EXPORT robam-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS robam_media EXPORT robam-media-targets)
install(DIRECTORY include/robam TYPE INCLUDE)
install(EXPORT robam-targets NAMESPACE robam:: DESTINATION ${config_dir})
install(EXPORT robam-media-targets NAMESPACE robam:: DESTINATION ${config_dir})
# The built-in pairs are compiled in, and their fonts' licences ask for credit.
install(FILES LICENSE TYPE DOC)
install(DIRECTORY data/licenses TYPE DOC)

string(REPLACE "PkgConfig::" "" algebra_modules "${algebra}")
configure_file(cmake/robam-config.cmake.in robam-config.cmake @ONLY)
write_basic_package_version_file(robam-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/robam-config.cmake ${PROJECT_BINARY_DIR}/robam-config-version.cmake
  DESTINATION ${config_dir})
