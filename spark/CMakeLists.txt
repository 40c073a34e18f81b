# splitmr-spark is a shell script and a Python package, so building it needs no Java and no Spark.
# The script lies beside the splitmr program, and knows the way from there to the package.
set(package_parent ${CMAKE_CURRENT_SOURCE_DIR})
configure_file(splitmr-spark.in ${PROJECT_BINARY_DIR}/splitmr-spark @ONLY)

if(SPLITMR_INSTALL)
  file(RELATIVE_PATH package_parent
       ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/splitmr)
  configure_file(splitmr-spark.in installed/splitmr-spark @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/installed/splitmr-spark TYPE BIN)
  install(DIRECTORY splitmr_spark DESTINATION ${CMAKE_INSTALL_DATADIR}/splitmr
          PATTERN __pycache__ EXCLUDE)
endif()
