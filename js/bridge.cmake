# The bridge: webgpu.h on the browser's WebGPU. The header must exist before the layer is configured.
find_program(NODE node REQUIRED)
set(UNLOST_WEBGPU_DIR ${PROJECT_BINARY_DIR}/js/generated)
file(GLOB_RECURSE js_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.ts
     ${CMAKE_CURRENT_LIST_DIR}/generate/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${js_sources} ${UNLOST_BRIDGE_HEADER})
execute_process(
  COMMAND ${NODE} ${CMAKE_CURRENT_LIST_DIR}/generate/main.ts ${UNLOST_BRIDGE_HEADER} ${UNLOST_WEBGPU_DIR}
  COMMAND_ERROR_IS_FATAL ANY)

add_library(webgpu_imports STATIC ${UNLOST_WEBGPU_DIR}/imports.c)
target_include_directories(webgpu_imports SYSTEM PUBLIC ${UNLOST_WEBGPU_DIR})

set(library ${UNLOST_WEBGPU_DIR}/library.js)
add_custom_command(
  OUTPUT ${library}
  COMMAND ${NODE} ${CMAKE_CURRENT_LIST_DIR}/build.ts library ${UNLOST_WEBGPU_DIR} ${library}
  DEPENDS ${js_sources} ${UNLOST_WEBGPU_DIR}/bridge.js
  COMMENT "Bundling the bridge"
  VERBATIM)
add_custom_target(bridge_library DEPENDS ${library})
add_dependencies(webgpu_bindings bridge_library)
set_target_properties(webgpu_bindings PROPERTIES INTERFACE_LINK_DEPENDS ${library})
target_link_libraries(webgpu_bindings INTERFACE webgpu_imports)
target_link_options(webgpu_bindings INTERFACE --js-library=${library})
