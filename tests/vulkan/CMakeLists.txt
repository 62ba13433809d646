find_library(VULKAN_LOADER NAMES vulkan libvulkan.so.1 REQUIRED)

add_library(vulkan_test_support STATIC guarded.c layers.c raw.c)
target_include_directories(vulkan_test_support SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_link_libraries(vulkan_test_support PUBLIC test_support unlost_common wgpu_native ${VULKAN_LOADER})
add_dependencies(vulkan_test_support unlost_guard unlost_injector)

foreach(part backend environment guard hang injector unruly window)
  unlost_add_test(vulkan_${part} SOURCES ${part}_test.c LIBRARIES vulkan_test_support LABELS vulkan)
endforeach()

# These go through the whole layer.
foreach(part errors error_sweep)
  unlost_add_test(driver_${part} SOURCES layer/${part}.c LIBRARIES recovery_harness unlost
                  LABELS vulkan recovery)
  target_include_directories(driver_${part} SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
  add_dependencies(driver_${part} unlost_guard unlost_injector)
  set_property(TEST driver_${part} APPEND PROPERTY ENVIRONMENT
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/layer/lsan.supp:print_suppressions=0)
endforeach()
