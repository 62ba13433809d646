# The same program without the layer, to show that a crash is fatal to it, and to weigh the layer.
add_executable(bare)
target_link_libraries(bare PRIVATE coral_objects)
file(READ ${PROJECT_SOURCE_DIR}/examples/web/c/coral.html page)
string(REPLACE coral.js bare.js page "${page}")
file(WRITE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bare.html "${page}")

add_executable(promises promises.c stage.c)
target_link_libraries(promises PRIVATE unlost::unlost webgpu_bindings)
target_link_options(promises PRIVATE -sEXIT_RUNTIME)
configure_file(promises.html ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/promises.html COPYONLY)
