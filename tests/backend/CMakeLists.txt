if(NOT TARGET recovery_harness)
  return()
endif()

unlost_add_test(backend_programs SOURCES programs.c LIBRARIES recovery_harness unlost LABELS recovery)
add_dependencies(backend_programs unlost_guard unlost_injector)

# Over the wgpu-native that is the target REAL, and the file PATH.
function(add_conforming_backend name real path)
  add_library(${name} SHARED ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/conforming.c)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}
    PRIVATE REAL_BACKEND="${path}" PRIVATE_DIR="${UNLOST_PRIVATE_DIR}"
    INTERFACE CONFORMING_BACKEND="$<TARGET_FILE:${name}>")
  target_link_libraries(${name} PRIVATE ${real} ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--no-as-needed LINKER:-Bsymbolic)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_subdirectory(dawn)
if(UNLOST_ABI STREQUAL "dawn")
  return()
endif()

add_conforming_backend(conforming_backend wgpu_native ${WGPU_LIBRARY})
# The layer comes first, so that the test's own calls reach it.
unlost_add_test(backend_unguarded SOURCES unguarded.c
                LIBRARIES recovery_harness unlost conforming_backend LABELS recovery sweep)
add_dependencies(backend_unguarded unlost_guard unlost_injector)
