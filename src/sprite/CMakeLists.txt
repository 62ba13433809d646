find_package(EXPAT REQUIRED)

unlost_add_renderer(sprite
  SOURCES atlas.c batch.c clip.c layer.c renderer.c shader.c sheet.c
  SHADERS plain.wgsl sprite.wgsl
  LIBRARIES EXPAT::EXPAT)
