cmake_minimum_required(VERSION 3.25)
project(splitmr VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A single-node MapReduce runtime with Hadoop's file splitting")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "splitmr runs on Linux only (WSL included).")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(SPLITMR_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO (if their tools are found)")
endif()
option(SPLITMR_BENCHMARKS "Build the micro-benchmarks" OFF)
option(SPLITMR_WERROR "Treat warnings as errors" OFF)
set(SPLITMR_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Flags.cmake)

add_subdirectory(formats)
add_subdirectory(runtime)
add_subdirectory(examples)
add_subdirectory(cli)

if(SPLITMR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
