# The npm package: the layer as a module of its own, with no runtime of Emscripten's.
add_executable(layer_module wasm/api.c wasm/internals.c wasm/lent.c wasm/spill.c ${UNLOST_WEBGPU_DIR}/exports.c)
set_target_properties(layer_module PROPERTIES SUFFIX .wasm OUTPUT_NAME unlost
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(layer_module PRIVATE wasm $<TARGET_PROPERTY:unlost,INCLUDE_DIRECTORIES>)
target_link_libraries(layer_module PRIVATE unlost::unlost webgpu_imports)
target_compile_options(layer_module PRIVATE -O2)
# The heap ends where the addresses of wasm/lent.c begin, and every copy must be a call to that.
target_compile_options(unlost PRIVATE -mno-bulk-memory-opt -mno-bulk-memory)
set(layer ${PROJECT_SOURCE_DIR}/src/layer)
set_property(SOURCE ${layer}/resources/readback.c TARGET_DIRECTORY unlost APPEND
             PROPERTY COMPILE_OPTIONS -fno-builtin-memcpy)
# This takes the place of the library's hash, which is built for size. Every byte that is read is hashed.
target_sources(layer_module PRIVATE ${layer}/support/hash.c)
target_compile_options(layer_module PRIVATE -msimd128)
target_link_options(layer_module PRIVATE
  -Os --no-entry -sSTANDALONE_WASM -sMAXIMUM_MEMORY=2GB -sINITIAL_HEAP=2MB -sSTACK_SIZE=256KB
  -sEXPORTED_FUNCTIONS=_malloc,_free -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0
  -Wl,--wrap=memcpy -Wl,--export-table $<$<BOOL:$ENV{UNLOST_READABLE}>:--profiling-funcs>)

set(package ${PROJECT_BINARY_DIR}/package)
add_custom_command(
  OUTPUT ${package}/unlost.js
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build.ts package ${UNLOST_WEBGPU_DIR} ${package}
          $<TARGET_FILE:layer_module>
  COMMAND npm pack --silent ${package} --pack-destination ${PROJECT_BINARY_DIR}
  DEPENDS layer_module ${js_sources} ${PROJECT_SOURCE_DIR}/package.json
          ${PROJECT_SOURCE_DIR}/docs/javascript.md
  COMMENT "Bundling the package"
  VERBATIM)
add_custom_target(js_package ALL DEPENDS ${package}/unlost.js)
