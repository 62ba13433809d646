find_library(VULKAN_LOADER NAMES vulkan libvulkan.so.1 REQUIRED)

add_library(vulkan_test_support STATIC guarded.c layers.c raw.c)
target_include_directories(vulkan_test_support SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_link_libraries(vulkan_test_support PUBLIC test_support unlost_common wgpu_native ${VULKAN_LOADER})
add_dependencies(vulkan_test_support unlost_guard unlost_injector)

foreach(part backend environment guard hang injector unruly window)
  unlost_add_test(vulkan_${part} SOURCES ${part}_test.c LIBRARIES vulkan_test_support LABELS vulkan)
endforeach()
