file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^starters/")

add_executable(splitmr_cli ${sources})
add_executable(splitmr::cli ALIAS splitmr_cli)
set_target_properties(splitmr_cli PROPERTIES
  OUTPUT_NAME splitmr EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(splitmr_cli PRIVATE ${inside_folders})
target_link_libraries(splitmr_cli PRIVATE splitmr_examples fmt::fmt Boost::headers Threads::Threads)

# One run path finds the Parquet module both in the build and once installed. If the two differed,
# CMake would pad the first with empty entries, which the loader takes for the current folder.
if(TARGET splitmr_parquet)
  set_property(TARGET splitmr_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/formats $ORIGIN/${lib_from_bin})
  set_target_properties(splitmr_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endif()

splitmr_embed_page(lab_page.inc lab/page/lab.html ${page_parts}
                   lab/page/lab.css lab/page/controls.js lab/page/views.js lab/page/advice.js
                   lab/page/runs.js lab/page/lab.js)

# `splitmr new` carries the files of starters/ as string literals.
file(GLOB_RECURSE starters CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/starters
     starters/*.txt starters/*.h starters/*.cpp starters/*.py)
set(literals "")
foreach(path IN LISTS starters)
  cmake_path(GET path PARENT_PATH language)
  cmake_path(GET path FILENAME name)
  file(READ starters/${path} text)
  string(APPEND literals "{\"${language}\", \"${name}\", R\"starter(${text})starter\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS starters/${path})
endforeach()
file(CONFIGURE OUTPUT starter_files.inc CONTENT "@literals@" @ONLY)
set_source_files_properties(new.cpp lab.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(new.cpp PROPERTIES COMPILE_DEFINITIONS "SPLITMR_CONDA=\"${SPLITMR_CONDA}\"")
set_source_files_properties(own_files.cpp PROPERTIES COMPILE_DEFINITIONS
  "SPLITMR_PACKAGE_FROM_BIN=\"${package_from_bin}\";SPLITMR_PYTHON_FROM_BIN=\"${python_from_bin}\"")

# The program finds the Python packages beside it.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/python/*.py ${PROJECT_SOURCE_DIR}/python/*.typed)
foreach(module IN LISTS modules)
  configure_file(${PROJECT_SOURCE_DIR}/${module} ${PROJECT_BINARY_DIR}/${module} COPYONLY)
endforeach()
# A job then starts sooner, if it runs under this same Python.
execute_process(COMMAND python3 -m compileall -q -s ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/python OUTPUT_QUIET ERROR_QUIET)

# The man page is made with the program, so that building the one is enough to install both.
if(SPLITMR_INSTALL)
  set(script ${PROJECT_SOURCE_DIR}/packaging/make-man-page)
  set_property(TARGET splitmr_cli APPEND PROPERTY LINK_DEPENDS ${script})
  add_custom_command(TARGET splitmr_cli POST_BUILD VERBATIM
    COMMAND sh ${script} $<TARGET_FILE:splitmr_cli> ${PROJECT_BINARY_DIR}/splitmr.1
    BYPRODUCTS ${PROJECT_BINARY_DIR}/splitmr.1)
endif()

# As for the shuffle, in runtime/CMakeLists.txt.
set_source_files_properties(count.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
