# MapReduce itself, with its settings. It cannot see the other layers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS engine/*.cpp settings/*.cpp keys/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
add_library(splitmr_engine STATIC ${sources})
set_target_properties(splitmr_engine PROPERTIES EXPORT_NAME engine)
target_sources(splitmr_engine PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_include_directories(splitmr_engine PRIVATE ${inside_folders})
target_link_libraries(splitmr_engine
  PUBLIC splitmr::formats
  PRIVATE Threads::Threads TBB::tbb Boost::headers fmt::fmt pugixml::pugixml)

# Jobs in other processes, the laboratory and the front end. Users link this, and get the engine too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS external/*.cpp laboratory/*.cpp frontend/*.cpp)
add_library(splitmr_runtime STATIC ${sources})
add_library(splitmr::splitmr ALIAS splitmr_runtime)
set_target_properties(splitmr_runtime PROPERTIES EXPORT_NAME splitmr)
target_include_directories(splitmr_runtime PRIVATE ${inside_folders})
target_link_libraries(splitmr_runtime
  PUBLIC splitmr_engine
  PRIVATE Threads::Threads Boost::program_options fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# RE2 is linked through formats. Its target's -pthread would not match the precompiled header.
target_include_directories(splitmr_runtime SYSTEM PRIVATE ${splitmr_re2_INCLUDE_DIRS})

set_source_files_properties(frontend/command/command_line.cpp
  PROPERTIES COMPILE_DEFINITIONS SPLITMR_VERSION="${PROJECT_VERSION}")
if(SPLITMR_SANITIZE STREQUAL "thread")
  set_source_files_properties(engine/threads/scheduler.cpp
    PROPERTIES COMPILE_DEFINITIONS SPLITMR_PLAIN_THREADS)
endif()

splitmr_embed_page(generated/report_page.inc laboratory/report/page/report.html ${page_parts}
                   laboratory/report/page/run.js laboratory/report/page/sweep.js)
target_include_directories(splitmr_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# g++ packs pairs of fields into vectors, which stalls on the stores just before (bench/micro.cpp).
file(GLOB shuffle_sources engine/shuffle/*.cpp)
set_source_files_properties(${shuffle_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
