# Without test_support, which is compiled for the main build's header.
function(add_dawn_test name)
  unlost_add_bare_test(backend_dawn_${name} SOURCES ${name}.c program.c ../../support/test.c
                       LIBRARIES cmocka::cmocka Threads::Threads ${ARGN} LABELS recovery threads)
  target_include_directories(backend_dawn_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  add_dependencies(backend_dawn_${name} unlost_guard unlost_injector)
endfunction()

if(UNLOST_ABI STREQUAL "dawn")
  add_dawn_test(interface unlost)
  return()
elseif(NOT TARGET unlost_on_stand_in)
  add_test(NAME backend_dawn COMMAND sh -c "echo UNLOST_TEST_WGPU29 is not set; exit 77")
  set_tests_properties(backend_dawn PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_library(wgpu29 SHARED IMPORTED)
set_target_properties(wgpu29 PROPERTIES IMPORTED_NO_SONAME ON
                      IMPORTED_LOCATION ${UNLOST_TEST_WGPU29}/libwgpu_native.so)
target_include_directories(wgpu29 SYSTEM INTERFACE ${UNLOST_TEST_WGPU29})
set(CMAKE_BUILD_RPATH ${UNLOST_TEST_WGPU29})
add_conforming_backend(conforming_29 wgpu29 ${UNLOST_TEST_WGPU29}/libwgpu_native.so)

add_library(dawn_stand_in SHARED stand_in.c)
target_include_directories(dawn_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(dawn_stand_in SYSTEM PRIVATE ${UNLOST_STAND_IN_INCLUDE_DIR} ${UNLOST_TEST_WGPU29})
target_compile_definitions(dawn_stand_in INTERFACE STAND_IN="$<TARGET_FILE:dawn_stand_in>")
target_link_libraries(dawn_stand_in PUBLIC conforming_29 PRIVATE unlost_common Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(dawn_stand_in PRIVATE LINKER:--no-as-needed LINKER:-Bsymbolic)
set_target_properties(dawn_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The layer comes first, so that the test's own calls reach it.
foreach(name interface timing)
  add_dawn_test(${name} unlost_on_stand_in dawn_stand_in)
  set_property(TEST backend_dawn_${name} APPEND PROPERTY ENVIRONMENT UNLOST_BACKEND=$<TARGET_FILE:dawn_stand_in>)
endforeach()

# So that it is at least compiled and linted.
add_library(stand_in_probe OBJECT ${PROJECT_SOURCE_DIR}/src/cli/probe_dawn.c)
target_compile_definitions(stand_in_probe PRIVATE UL_DAWN_COMMIT="${UNLOST_DAWN_COMMIT}")
target_link_libraries(stand_in_probe PRIVATE unlost_on_stand_in)
