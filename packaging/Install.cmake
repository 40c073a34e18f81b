# What `cmake --install` copies, and the package that find_package(splitmr) reads.
include(CMakePackageConfigHelpers)

install(TARGETS splitmr_cli splitmr_runtime splitmr_engine splitmr_formats
        EXPORT splitmr FILE_SET HEADERS)
if(TARGET splitmr_parquet)
  install(TARGETS splitmr_parquet DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY conf ${PROJECT_BINARY_DIR}/python DESTINATION ${CMAKE_INSTALL_DATADIR}/splitmr)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES ${PROJECT_BINARY_DIR}/splitmr.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME splitmr)

configure_file(packaging/splitmrConfig.cmake.in splitmrConfig.cmake @ONLY)
write_basic_package_version_file(splitmrConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT splitmr NAMESPACE splitmr:: FILE splitmrTargets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/splitmrConfig.cmake
              ${PROJECT_BINARY_DIR}/splitmrConfigVersion.cmake DESTINATION ${package_folder})

# The build folder is a package too, so that a job can be built before splitmr is installed.
export(EXPORT splitmr NAMESPACE splitmr:: FILE splitmrTargets.cmake)
