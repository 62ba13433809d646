add_custom_command(OUTPUT coral_wgsl.h DEPENDS ../../coral.wgsl
                   COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/../../coral.wgsl
                           -DOUTPUT=coral_wgsl.h -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_library(coral_objects OBJECT coral.c coral_wgsl.h)
target_include_directories(coral_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(coral_objects PUBLIC webgpu_bindings)

add_executable(coral button.c)
target_link_libraries(coral PRIVATE coral_objects unlost::unlost)
configure_file(coral.html ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/coral.html COPYONLY)
