# What the layer and the command are built with, besides the backend. All that is missing is named at
# once, since under pip each attempt takes a while.
set(missing "")

find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h)
if(NOT VULKAN_INCLUDE_DIR)
  string(APPEND missing "\n  The Vulkan headers: libvulkan-dev (Debian, Ubuntu), "
                        "vulkan-headers (Fedora, Arch) or libvulkan-headers (conda-forge)")
endif()

find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  string(APPEND missing "\n  xxhash.h: libxxhash-dev (Debian, Ubuntu), xxhash-devel (Fedora) "
                        "or xxhash (Arch, conda-forge)")
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(module jinja2 pycparser)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import ${module}" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    string(APPEND missing "\n  ${module} for ${Python3_EXECUTABLE}: python3-${module} (Debian, Ubuntu, "
                          "Fedora) or ${module} (PyPI, conda-forge)")
  endif()
endforeach()

if(missing)
  message(FATAL_ERROR "To build unlost, first install:${missing}")
endif()
