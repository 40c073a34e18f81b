find_package(GTest QUIET)
find_program(SPLITMR_PYTEST NAMES pytest-3 pytest NAMES_PER_DIR)
if(NOT GTest_FOUND OR NOT SPLITMR_PYTEST)
  set(reason "they need GoogleTest and pytest. scripts/test installs both.")
  if(NOT SPLITMR_TESTS STREQUAL "AUTO")
    message(FATAL_ERROR "The tests cannot be built: ${reason}")
  endif()
  message(STATUS "The tests are off: ${reason}")
  return()
endif()

# Each file in unit/ is a GoogleTest program of its own. All but the tests of the whole API and
# of --maps link the engine alone, which shows that it needs none of the layers above it.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cpp)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  set(library splitmr_engine)
  if(name MATCHES "^(api|plan)_test$")
    set(library splitmr::splitmr)
  endif()
  splitmr_add_inside_program(${name} ${source} ${library} GTest::gtest_main)
  # The code under test is optimised; optimising the assertions only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# Jobs for the tests of --stream and Spark, and of check.
foreach(job probe_job faulty_job)
  add_executable(${job} ${job}.cpp)
  target_link_libraries(${job} PRIVATE splitmr::splitmr)
endforeach()

# Each file in cli/ is a pytest module that runs the real programs. So is each in parquet/.
file(GLOB modules CONFIGURE_DEPENDS cli/test_*.py parquet/test_*.py)
if(NOT TARGET splitmr_parquet)
  list(FILTER modules EXCLUDE REGEX "/parquet/[^/]*$")
endif()
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  cmake_path(GET module PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  add_test(NAME ${folder}/${name} COMMAND ${SPLITMR_PYTEST} -q -p no:cacheprovider ${module})
  set_tests_properties(${folder}/${name} PROPERTIES LABELS ${folder} ENVIRONMENT
    "SPLITMR_BUILD=${PROJECT_BINARY_DIR};SPLITMR_SANITIZE=${SPLITMR_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
endforeach()

# Results recorded from real Hadoop. A sanitized program starts slowly, so it runs a sample.
if(SPLITMR_SANITIZE)
  set(sample --sample 70)
endif()
foreach(suite splits listing records wordcount formats streaming codecs beyond)
  add_test(NAME hadoop/${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hadoop/check
           --bin $<TARGET_FILE:splitmr_cli> ${sample} ${suite})
endforeach()
# And from real Spark.
set(check_spark ${CMAKE_CURRENT_SOURCE_DIR}/hadoop/check --bin $<TARGET_FILE:splitmr_cli>
    --cases ${CMAKE_CURRENT_SOURCE_DIR}/spark/cases ${sample})
add_test(NAME spark/plans COMMAND ${check_spark} spark)
if(TARGET splitmr_parquet)
  add_test(NAME spark/parquet COMMAND ${check_spark} parquet)
  set_tests_properties(spark/parquet PROPERTIES LABELS parquet)
endif()
