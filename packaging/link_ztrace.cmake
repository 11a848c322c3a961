# Lets scripts and prompts that were written for ztrace run tracegist. Another ztrace is left alone.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
get_filename_component(root "${root}/." ABSOLUTE)

set(target "")
if(IS_SYMLINK "${root}/bin/ztrace")
  file(READ_SYMLINK "${root}/bin/ztrace" target)
endif()
if(NOT target STREQUAL "tracegist" AND (target OR EXISTS "${root}/bin/ztrace"))
  message(STATUS "Keeping the other program at ${root}/bin/ztrace")
  return()
endif()

foreach(pattern bin/NAME share/man/man1/NAME.1 share/bash-completion/completions/NAME
                share/fish/vendor_completions.d/NAME.fish)
  string(REPLACE NAME ztrace link ${pattern})
  string(REPLACE NAME tracegist target ${pattern})
  get_filename_component(target ${target} NAME)
  message(STATUS "Linking: ${root}/${link}")
  file(CREATE_LINK ${target} "${root}/${link}" SYMBOLIC)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/${link}")
endforeach()
