# A project that uses splitmr, and sets no flag, standard or build type of its own.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
enable_testing()

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(splitmr GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_COMMIT})
  FetchContent_MakeAvailable(splitmr)
else()
  find_package(splitmr 0.1 REQUIRED)
endif()

add_executable(count count.cpp)
target_link_libraries(count PRIVATE splitmr::splitmr)

add_executable(formats_alone formats_alone.cpp)
target_link_libraries(formats_alone PRIVATE splitmr::formats)
