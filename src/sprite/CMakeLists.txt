find_package(EXPAT REQUIRED)
find_package(Iconv REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

add_library(unlost_sprite_formats STATIC formats/formats.c formats/json.c formats/xml.c)
target_include_directories(unlost_sprite_formats SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(unlost_sprite_formats PUBLIC unlost_engine ${JANSSON_LIBRARY}
                                            PRIVATE EXPAT::EXPAT Iconv::Iconv m)

unlost_add_renderer(sprite
  SOURCES atlas.c batch.c clip.c layer.c renderer.c shader.c sheet.c
  SHADERS plain.wgsl sprite.wgsl
  LIBRARIES unlost_sprite_formats)
