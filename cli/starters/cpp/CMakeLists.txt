cmake_minimum_required(VERSION 3.25)
project(job LANGUAGES CXX)

# The job's inner loop is compiled here, and is many times slower if it is not optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# The hint is the splitmr that wrote this file. CMAKE_PREFIX_PATH can name another.
find_package(splitmr REQUIRED HINTS [==[@PACKAGE_FOLDER@]==])

add_executable(job main.cpp)
target_link_libraries(job PRIVATE splitmr::splitmr)

enable_testing()
add_executable(job_test job_test.cpp)
target_link_libraries(job_test PRIVATE splitmr::splitmr)
add_test(NAME job_test COMMAND job_test)
