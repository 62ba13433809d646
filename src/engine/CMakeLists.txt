include(${PROJECT_SOURCE_DIR}/cmake/Renderers.cmake)

find_package(CURL 7.85 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_path(WEBP_INCLUDE_DIR webp/decode.h REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

unlost_add_renderer(engine
  SOURCES context.c device.c engine.c error.c exit.c frame.c loop.c notices.c readback.c
          rebuilders.c recovery.c resources.c surface.c window.c
          texture/mipmaps.c texture/original.c texture/resample.c texture/storage.c
          texture/texture.c texture/watch.c
          io/image.c io/jpeg.c io/png.c io/read.c
  SHADERS texture/mipmap.wgsl
  LIBRARIES unlost_common SDL3::SDL3 CURL::libcurl JPEG::JPEG PNG::PNG ${WEBP_LIBRARY})
target_include_directories(unlost_engine SYSTEM PRIVATE ${WEBP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(unlost_engine PRIVATE UL_VERSION="${PROJECT_VERSION}")
