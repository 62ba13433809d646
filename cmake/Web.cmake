# The build under Emscripten: the layer, the npm package, their examples and their tests.
set(EMDAWNWEBGPU_DIR "" CACHE PATH "The emdawnwebgpu package that programs will link")
set(UNLOST_BRIDGE_HEADER "" CACHE FILEPATH "Without that, a stable webgpu.h for the bridge in js/")

# Either way gives UNLOST_WEBGPU_DIR, which holds webgpu/webgpu.h, and the target webgpu_bindings.
add_library(webgpu_bindings INTERFACE)
if(EMDAWNWEBGPU_DIR)
  set(UNLOST_WEBGPU_DIR ${EMDAWNWEBGPU_DIR}/webgpu/include)
  target_link_options(webgpu_bindings INTERFACE
                      --use-port=${EMDAWNWEBGPU_DIR}/emdawnwebgpu.port.py -sDEFAULT_TO_CXX)
elseif(UNLOST_BRIDGE_HEADER)
  include(js/bridge.cmake)
else()
  message(FATAL_ERROR "Set EMDAWNWEBGPU_DIR to the folder with emdawnwebgpu.port.py")
endif()
target_include_directories(webgpu_bindings SYSTEM INTERFACE ${UNLOST_WEBGPU_DIR})

add_subdirectory(src/layer)
if(PROJECT_IS_TOP_LEVEL AND UNLOST_DEBUG_LOSS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/site)
  add_link_options(-Wno-version-check)
  if(NOT EMDAWNWEBGPU_DIR)
    add_subdirectory(js)
  endif()
  add_subdirectory(examples/web)
  add_subdirectory(tests/web)
endif()
