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

# As for the shuffle, in runtime/CMakeLists.txt.
file(GLOB table_sources src/tables/*.cpp)
set_source_files_properties(${table_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
