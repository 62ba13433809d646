find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(UNLOST_WEBGPU_DIR ${CMAKE_CURRENT_BINARY_DIR} PARENT_SCOPE)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/codegen
          ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/describe.py
          ${CMAKE_C_COMPILER} ${UNLOST_BRIDGE_HEADER} ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS describe.py ${UNLOST_BRIDGE_HEADER})

set(libraries ${CMAKE_CURRENT_SOURCE_DIR}/bridge.js ${CMAKE_CURRENT_BINARY_DIR}/description.js)
set_target_properties(webgpu_bindings PROPERTIES INTERFACE_LINK_DEPENDS "${libraries}")
list(TRANSFORM libraries PREPEND --js-library=)
target_link_options(webgpu_bindings INTERFACE ${libraries})
