add_subdirectory(emscripten)
if(NOT EMDAWNWEBGPU_DIR)
  add_subdirectory(random)
endif()
