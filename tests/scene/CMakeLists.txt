find_package(meshoptimizer CONFIG REQUIRED)
find_program(DRACO_ENCODER draco_encoder REQUIRED)
set(packed_square ${CMAKE_CURRENT_BINARY_DIR}/square.drc)
add_custom_command(OUTPUT ${packed_square}
                   COMMAND ${DRACO_ENCODER} -i ${CMAKE_CURRENT_SOURCE_DIR}/square.obj -o ${packed_square}
                   DEPENDS square.obj VERBATIM)

add_library(test_scene_support STATIC files.c gltf_files.c set.c ${packed_square})
target_compile_definitions(test_scene_support PRIVATE TEST_DRACO_SQUARE="${packed_square}")
target_link_libraries(test_scene_support PUBLIC test_engine_parts unlost_scene unlost_scene_formats
                                                ${WEBP_LIBRARY} meshoptimizer::meshoptimizer)
target_include_directories(test_scene_support SYSTEM PUBLIC ${WEBP_INCLUDE_DIR})

foreach(topic environments extensions formats layers models recovery shading shadows)
  unlost_add_test(scene_${topic} SOURCES ${topic}.c LIBRARIES test_scene_support LABELS renderers)
endforeach()
target_sources(scene_formats PRIVATE fuzz.c)
unlost_embed_shaders(scene_recovery recovery.wgsl)

unlost_add_pytest(scene_view test_view.py)
set_tests_properties(scene_view PROPERTIES LABELS renderers)
