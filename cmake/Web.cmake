# The build under Emscripten: only the layer, its example and its tests.
set(EMDAWNWEBGPU_DIR "" CACHE PATH "The emdawnwebgpu package that programs will link")
set(UNLOST_BRIDGE_HEADER "" CACHE FILEPATH "Without that, a stable webgpu.h for the tests' bridge")

# Either way gives UNLOST_WEBGPU_DIR, which holds webgpu/webgpu.h, and the target webgpu_bindings.
add_library(webgpu_bindings INTERFACE)
if(EMDAWNWEBGPU_DIR)
  set(UNLOST_WEBGPU_DIR ${EMDAWNWEBGPU_DIR}/webgpu/include)
  target_link_options(webgpu_bindings INTERFACE
                      --use-port=${EMDAWNWEBGPU_DIR}/emdawnwebgpu.port.py -sDEFAULT_TO_CXX)
elseif(UNLOST_BRIDGE_HEADER)
  add_subdirectory(tests/web/bridge)
else()
  message(FATAL_ERROR "Set EMDAWNWEBGPU_DIR to the folder with emdawnwebgpu.port.py")
endif()
target_include_directories(webgpu_bindings SYSTEM INTERFACE ${UNLOST_WEBGPU_DIR})

add_subdirectory(src/layer)
if(PROJECT_IS_TOP_LEVEL AND UNLOST_DEBUG_LOSS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/site)
  # conda's Emscripten comes with the C library for this, and would take minutes to build the other.
  add_link_options(-sASSERTIONS -Wno-version-check)
  add_subdirectory(examples/web)
  add_subdirectory(tests/web)
endif()
