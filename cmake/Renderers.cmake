# What the engine, the renderers, and their programs and examples are built with.
include_guard(GLOBAL)

# Installs TARGET's way to our libraries, once Install.cmake has been read.
function(_unlost_package target folder search_path)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${search_path})
  cmake_language(EVAL CODE "
    cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL add_dependencies unlost_all ${target})
    cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]]
                   CALL reset_search_path ${target} ${folder} [[${search_path}]])")
endfunction()

# unlost_add_renderer(name SOURCES file... [SHADERS file.wgsl...] [LIBRARIES target...])
#
# The shared library unlost_NAME, installed as unlost::NAME. It exports only what is marked
# UNLOST_EXPORT. Its users get the engine and the layer with it; LIBRARIES stay private.
function(unlost_add_renderer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SHADERS;LIBRARIES")
  set(target unlost_${name})
  set(below unlost_engine)
  if(name STREQUAL engine)
    set(below unlost)
  endif()
  add_library(${target} SHARED ${arg_SOURCES})
  add_library(unlost::${name} ALIAS ${target})
  target_link_libraries(${target} PUBLIC ${below} PRIVATE ${arg_LIBRARIES} m)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  # The number goes up whenever a public struct of the engine or a renderer changes.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} SOVERSION 1)
  unlost_embed_shaders(${target} ${arg_SHADERS})
  install(TARGETS ${target} EXPORT unlost LIBRARY DESTINATION lib)
  _unlost_package(${target} lib $ORIGIN)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Shaders.cmake)

# unlost_add_viewer(name SOURCES file... LIBRARIES target...)
#
# The program unlost-NAME (the target unlost_NAME_command), which `unlost NAME` runs.
function(unlost_add_viewer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(target unlost_${name}_command)
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE unlost_viewer ${arg_LIBRARIES} m)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME unlost-${name}
                                             RUNTIME_OUTPUT_DIRECTORY ${UNLOST_PRIVATE_DIR})
  install(TARGETS ${target} RUNTIME DESTINATION lib/unlost)
  _unlost_package(${target} lib/unlost $ORIGIN/..)
endfunction()

# unlost_add_example(name SOURCES file... [SHADERS file.wgsl...] LIBRARIES target...)
#
# The program NAME (the target example_NAME), in its own folder of the build tree.
function(unlost_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SHADERS;LIBRARIES")
  add_executable(example_${name} ${arg_SOURCES})
  target_link_libraries(example_${name} PRIVATE ${arg_LIBRARIES} m)
  unlost_embed_shaders(example_${name} ${arg_SHADERS})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
