unlost_add_test(common SOURCES test_common.c LIBRARIES unlost_common)
add_dependencies(common unlost_guard unlost_injector)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_helper name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_library(wgpu_native_old SHARED old_backend.c)
target_link_libraries(wgpu_native_old PRIVATE wgpu_headers)
set_target_properties(wgpu_native_old PROPERTIES C_VISIBILITY_PRESET default)

add_helper(bare_vulkan bare_vulkan.c ${CMAKE_DL_LIBS})
target_include_directories(bare_vulkan SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
add_helper(own_copy own_copy.c wgpu_headers ${CMAKE_DL_LIBS})
add_helper(tally tally.c wgpu_native)
add_helper(tally_old tally.c wgpu_native_old wgpu_native)
add_helper(tally_linked tally.c unlost)
if(EXISTS ${UNLOST_OTHER_INCLUDE_DIR}/libwgpu_native-release.so)
  add_helper(tally_other tally.c wgpu_native-release)
  target_include_directories(tally_other SYSTEM PRIVATE ${UNLOST_OTHER_INCLUDE_DIR})
  target_link_directories(tally_other PRIVATE ${UNLOST_OTHER_INCLUDE_DIR})
endif()

# The install tests compile this themselves. It is here for the linter.
add_library(install_programs OBJECT EXCLUDE_FROM_ALL ../install/programs/renderers.c)
target_link_libraries(install_programs PRIVATE unlost)

find_program(UNLOST_PYTEST pytest REQUIRED)

# unlost_add_pytest(name file [VARIABLE=value...])
#
# OpenGL is hidden: the system's driver is slow to start, and leaks when it is unloaded.
function(unlost_add_pytest name file)
  add_test(NAME ${name} COMMAND ${UNLOST_PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(variables UNLOST_BUILD=${PROJECT_BINARY_DIR} UNLOST_TEST_BACKEND=${WGPU_LIBRARY}
                XDG_RUNTIME_DIR=${PROJECT_BINARY_DIR} __EGL_VENDOR_LIBRARY_DIRS=/nowhere
                ${UNLOST_TEST_ENVIRONMENT} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${variables}" TIMEOUT 600)
endfunction()

foreach(topic usage process run check unprotected)
  unlost_add_pytest(cli_${topic} test_${topic}.py)
endforeach()
unlost_add_pytest(layout test_layout.py)
