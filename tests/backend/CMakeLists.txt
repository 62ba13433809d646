if(NOT TARGET recovery_harness)
  return()
endif()

unlost_add_test(backend_programs SOURCES programs.c LIBRARIES recovery_harness unlost LABELS recovery)
add_dependencies(backend_programs unlost_guard unlost_injector)

if(UNLOST_ABI STREQUAL "dawn")
  return()
endif()

add_library(conforming_backend SHARED conforming.c)
target_include_directories(conforming_backend PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(conforming_backend
  PRIVATE REAL_BACKEND="${WGPU_LIBRARY}" PRIVATE_DIR="${UNLOST_PRIVATE_DIR}"
  INTERFACE CONFORMING_BACKEND="$<TARGET_FILE:conforming_backend>")
target_link_libraries(conforming_backend PRIVATE wgpu_native ${CMAKE_DL_LIBS})
target_link_options(conforming_backend PRIVATE LINKER:--no-as-needed LINKER:-Bsymbolic)
set_target_properties(conforming_backend PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The layer comes first, so that the test's own calls reach it.
unlost_add_test(backend_unguarded SOURCES unguarded.c
                LIBRARIES recovery_harness unlost conforming_backend LABELS recovery sweep)
add_dependencies(backend_unguarded unlost_guard unlost_injector)
