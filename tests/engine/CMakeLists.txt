add_library(test_engine_support STATIC support/stage.c)
target_link_libraries(test_engine_support PUBLIC test_support unlost_engine)

find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

add_library(test_engine_parts STATIC painter.c server.c)
target_link_libraries(test_engine_parts PUBLIC test_engine_support)
unlost_embed_shaders(test_engine_parts painter.wgsl)

foreach(topic exit io kinds loop notices shrinking textures viewer windows)
  unlost_add_test(engine_${topic} SOURCES test_${topic}.c LIBRARIES test_engine_parts LABELS renderers)
endforeach()
target_link_libraries(engine_io PRIVATE JPEG::JPEG PNG::PNG ${WEBP_LIBRARY})
target_include_directories(engine_io SYSTEM PRIVATE ${WEBP_INCLUDE_DIR})
target_link_libraries(engine_notices PRIVATE SDL3::SDL3 ${CMAKE_DL_LIBS})
target_link_libraries(engine_windows PRIVATE SDL3::SDL3)
target_link_libraries(engine_viewer PRIVATE unlost_viewer SDL3::SDL3)
