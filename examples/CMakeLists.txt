# A header here is a job; the splitmr program's own are these very files. A .cpp is a program.
add_library(splitmr_examples INTERFACE)
target_include_directories(splitmr_examples INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(splitmr_examples INTERFACE splitmr::splitmr)

if(SPLITMR_TESTS)
  file(GLOB programs CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS programs)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE splitmr_examples)
  endforeach()
endif()
