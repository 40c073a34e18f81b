# Flags for this folder and those below it. None reaches a project that includes splitmr.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Designated initialisers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_options(-fno-semantic-interposition)
# A new RE2 names all of Abseil, and each library that is loaded makes the program start later.
add_link_options(LINKER:--as-needed)
if(SPLITMR_WERROR)
  add_compile_options(-Werror)
endif()
if(SPLITMR_SANITIZE)
  add_compile_options(-fsanitize=${SPLITMR_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SPLITMR_SANITIZE})
endif()

# A project that includes splitmr and sets no build type should still get a fast library.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
endif()

# The runtime's headers that are not installed, which its libraries and the splitmr program share.
set(inside_folders ${PROJECT_SOURCE_DIR}/runtime)

# Adds a test, fuzzer or benchmark: a program that may see the libraries' private headers.
function(splitmr_add_inside_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/formats/src ${inside_folders})
  target_compile_definitions(${name} PRIVATE SPLITMR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
endfunction()
