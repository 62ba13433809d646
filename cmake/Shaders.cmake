include_guard(GLOBAL)

# unlost_embed_shaders(target file.wgsl...)
#
# For shaders/blur.wgsl, `#include "blur.wgsl.h"` defines `static const char blur_wgsl[]`.
function(unlost_embed_shaders target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  foreach(shader ${ARGN})
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(GET shader FILENAME file)
    add_custom_command(OUTPUT ${folder}/${file}.h
                       COMMAND ${CMAKE_COMMAND} -DINPUT=${shader} -DOUTPUT=${folder}/${file}.h -P ${script}
                       DEPENDS ${shader} ${script} COMMENT "Embedding ${file}" VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${file}.h)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
