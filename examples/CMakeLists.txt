find_package(PNG REQUIRED)

# The shader, as the bytes of a C string.
file(READ coral.wgsl bytes HEX)
string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}00")
file(CONFIGURE OUTPUT coral.wgsl.inc CONTENT "${bytes}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS coral.wgsl)

add_executable(coral coral.c)
target_include_directories(coral PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(coral PRIVATE wgpu_native PNG::PNG)
set_target_properties(coral PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(part engine sprite text scene map)
  if(TARGET unlost_${part})
    add_subdirectory(${part})
  endif()
endforeach()
