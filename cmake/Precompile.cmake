# Precompiled headers, for builds that do not optimise: most of their time goes in parsing the
# standard library. The release build does without, so that it shows a missing #include.
set(standard_headers <algorithm> <array> <atomic> <charconv> <chrono> <condition_variable>
    <functional> <map> <memory> <mutex> <optional> <span> <stop_token> <string> <thread> <vector>)

# The compiled targets of a folder have the same flags, so they share one precompiled header.
function(splitmr_precompile folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets splitmr_examples splitmr_parquet)
  list(POP_FRONT targets first)
  if(first)
    target_precompile_headers(${first} PRIVATE ${standard_headers} ${ARGN})
  endif()
  foreach(target IN LISTS targets)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endforeach()
endfunction()

splitmr_precompile(formats <fmt/format.h>)
splitmr_precompile(runtime <fmt/format.h>)
splitmr_precompile(cli <fmt/format.h> <splitmr/splitmr.h>)
splitmr_precompile(examples <splitmr/splitmr.h>)
if(SPLITMR_TESTS)
  splitmr_precompile(tests <filesystem> <fstream> <random> <gtest/gtest.h>)
endif()
