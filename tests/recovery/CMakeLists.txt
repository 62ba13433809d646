add_library(recovery_harness STATIC
  harness/harness.c
  programs/brush.c programs/drawing.c programs/painting.c programs/program.c programs/screen.c
  programs/simulation.c programs/staging.c programs/streaming.c programs/windowed.c)
target_include_directories(recovery_harness PUBLIC .)
target_link_libraries(recovery_harness PUBLIC test_support)

function(add_recovery_test name source)
  unlost_add_test(recovery_${name} SOURCES ${source} LIBRARIES recovery_harness unlost
                  LABELS recovery ${ARGN})
  add_dependencies(recovery_${name} unlost_guard unlost_injector)
endfunction()

# These hold the layer's code themselves, to see its allocations. They stand where its library does,
# because it finds the Vulkan layers from there.
function(add_heap_test name source)
  unlost_add_test(recovery_${name} SOURCES ${source} harness/heap.c
                  LIBRARIES recovery_harness unlost_objects LABELS recovery ${ARGN})
  add_dependencies(recovery_${name} unlost_guard unlost_injector)
  foreach(function malloc calloc realloc strdup strndup free)
    target_link_options(recovery_${name} PRIVATE LINKER:--wrap=${function})
  endforeach()
  set_target_properties(recovery_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endfunction()

foreach(name adapters bounded callbacks divergence errors giving_up long_chains open_work spilling
             windows)
  add_recovery_test(${name} ${name}.c)
endforeach()
if(NOT UNLOST_ABI STREQUAL "dawn")
  add_recovery_test(opengl opengl.c)
endif()
set_property(TEST recovery_giving_up APPEND PROPERTY ENVIRONMENT
  LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/vulkan/layer/lsan.supp:print_suppressions=0)
foreach(name missing_frames moving_bytes racing uploads wrong_bytes)
  add_recovery_test(${name} ${name}.c)
endforeach()
foreach(name hangs own_thread threads)
  add_recovery_test(${name} ${name}.c threads)
endforeach()
set_property(TEST recovery_racing recovery_long_chains recovery_wrong_bytes recovery_moving_bytes
             recovery_uploads
             APPEND PROPERTY LABELS threads)
add_heap_test(leaks leaks.c)

foreach(program simulation painting streaming staging trails resizing)
  add_recovery_test(sweep_${program} sweep.c sweep)
  target_compile_definitions(recovery_sweep_${program} PRIVATE PROGRAM=${program})
endforeach()

foreach(program painting streaming staging trails)
  add_heap_test(allocations_${program} allocations.c sweep)
  target_compile_definitions(recovery_allocations_${program} PRIVATE PROGRAM=${program})
endforeach()

find_path(UNLOST_VALIDATION_DIR VkLayer_khronos_validation.json
          PATH_SUFFIXES share/vulkan/explicit_layer.d)
add_recovery_test(validation validation.c)
if(UNLOST_VALIDATION_DIR)
  set_property(TEST recovery_validation APPEND PROPERTY ENVIRONMENT
    VK_ADD_LAYER_PATH=${UNLOST_VALIDATION_DIR}
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG
    VK_KHRONOS_VALIDATION_REPORT_FLAGS=error,info
    VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true)
else()
  set_tests_properties(recovery_validation PROPERTIES DISABLED ON)
endif()

add_executable(bench_bounded bench_bounded.c)
target_link_libraries(bench_bounded PRIVATE recovery_harness unlost unlost_common)
add_dependencies(bench_bounded unlost_guard unlost_injector)
set_target_properties(bench_bounded PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_custom_target(run_bench_bounded COMMAND bench_bounded USES_TERMINAL)
