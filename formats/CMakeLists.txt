file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)

add_library(splitmr_formats STATIC ${sources})
add_library(splitmr::formats ALIAS splitmr_formats)
set_target_properties(splitmr_formats PROPERTIES EXPORT_NAME formats)
target_sources(splitmr_formats PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(splitmr_formats PUBLIC cxx_std_20)
target_include_directories(splitmr_formats PRIVATE src)
target_link_libraries(splitmr_formats PRIVATE
  Threads::Threads fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  Boost::headers simdjson::simdjson ICU::uc ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA
  PkgConfig::splitmr_gzip LibArchive::LibArchive PkgConfig::splitmr_lz4 Snappy::snappy
  PkgConfig::splitmr_zstd PkgConfig::splitmr_re2 PkgConfig::splitmr_pcre2)

# Parquet is decoded by a module, which is built wherever libparquet is found. Its name has the
# version, since a job that was linked with another release must not load it.
set(module_name splitmr-parquet-${PROJECT_VERSION})
set_property(SOURCE src/tables/parquet_format.cpp
             PROPERTY COMPILE_DEFINITIONS SPLITMR_PARQUET_MODULE="lib${module_name}.so")
target_link_libraries(splitmr_formats PRIVATE ${CMAKE_DL_LIBS})
# Not along PATH: an active conda's libparquet cannot be loaded by the system compiler's programs.
find_package(Parquet 25 CONFIG QUIET NO_SYSTEM_ENVIRONMENT_PATH)
if(Parquet_FOUND)
  add_library(splitmr_parquet MODULE parquet/module.cpp parquet/cell_text.cpp)
  set_target_properties(splitmr_parquet PROPERTIES
    OUTPUT_NAME ${module_name} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_include_directories(splitmr_parquet PRIVATE src include)
  target_link_libraries(splitmr_parquet PRIVATE fmt::fmt simdjson::simdjson Parquet::parquet_shared)
  add_dependencies(splitmr_formats splitmr_parquet)
  # Each program finds the module by its run path. The splitmr program gets installed, so its own
  # may not name the build folder (cli/CMakeLists.txt).
  set(is_cli $<STREQUAL:$<TARGET_PROPERTY:NAME>,splitmr_cli>)
  target_link_options(splitmr_formats INTERFACE
    $<BUILD_INTERFACE:$<$<NOT:${is_cli}>:LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR}>>
    $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}>)
endif()

# As for the shuffle, in runtime/CMakeLists.txt.
file(GLOB table_sources src/tables/*.cpp)
set_source_files_properties(${table_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
