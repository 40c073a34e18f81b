find_package(GTest REQUIRED)

# Each file in unit/ is a GoogleTest program of its own.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cpp)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/formats/src ${PROJECT_SOURCE_DIR}/runtime/src)
  target_compile_definitions(${name} PRIVATE SPLITMR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The code under test is optimised; optimising the assertions only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE splitmr::splitmr fmt::fmt GTest::gtest_main)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()
