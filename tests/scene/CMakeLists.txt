add_library(test_scene_support STATIC files.c gltf_files.c set.c)
target_link_libraries(test_scene_support PUBLIC test_engine_parts unlost_scene unlost_scene_formats
                                                ${WEBP_LIBRARY})
target_include_directories(test_scene_support SYSTEM PRIVATE ${WEBP_INCLUDE_DIR})

foreach(topic environments formats models recovery shading shadows)
  unlost_add_test(scene_${topic} SOURCES ${topic}.c LIBRARIES test_scene_support LABELS renderers)
endforeach()
target_sources(scene_formats PRIVATE fuzz.c)
unlost_embed_shaders(scene_recovery recovery.wgsl)

unlost_add_pytest(scene_view test_view.py)
set_tests_properties(scene_view PROPERTIES LABELS renderers)
