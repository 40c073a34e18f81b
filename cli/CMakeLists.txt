file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_executable(splitmr_cli ${sources})
set_target_properties(splitmr_cli PROPERTIES
  OUTPUT_NAME splitmr EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(splitmr_cli PRIVATE splitmr_examples fmt::fmt)
