# Makes the C++ string `output` of an HTML file. Each @NAME@ in it stands for the file of that name.
function(splitmr_embed_page output html)
  foreach(path IN ITEMS ${html} ${ARGN})
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} ${name})
  endforeach()
  cmake_path(GET html FILENAME name)
  string(CONFIGURE "${${name}}" page @ONLY)
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"page(@page@)page\"" @ONLY)
endfunction()

# What the report and the live page both draw with.
set(page_parts report.css parts.js files.js timeline.js)
list(TRANSFORM page_parts PREPEND ${PROJECT_SOURCE_DIR}/runtime/laboratory/report/page/)
