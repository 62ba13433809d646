add_subdirectory(c)
if(EMDAWNWEBGPU_DIR)
  return()
endif()

# The page of `make web`.
set(site ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(page index.html bare-scene.html protected-scene.html)
  configure_file(${page} ${site}/${page} COPYONLY)
endforeach()
add_custom_command(
  OUTPUT ${site}/galaxy.js ${site}/unlost.js
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild ${CMAKE_CURRENT_SOURCE_DIR}/galaxy.js --bundle
          --format=esm --minify --log-level=warning --outfile=${site}/galaxy.js
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/package/unlost.js ${site}
  DEPENDS galaxy.js js_package ${PROJECT_BINARY_DIR}/package/unlost.js
  COMMENT "Bundling the example"
  VERBATIM)
add_custom_target(web_example ALL DEPENDS ${site}/galaxy.js)
