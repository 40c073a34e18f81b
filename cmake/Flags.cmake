# Flags for this folder and those below it. None reaches a project that includes splitmr.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Designated initialisers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_options(-fno-semantic-interposition)
if(SPLITMR_WERROR)
  add_compile_options(-Werror)
endif()
if(SPLITMR_SANITIZE)
  add_compile_options(-fsanitize=${SPLITMR_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SPLITMR_SANITIZE})
endif()
