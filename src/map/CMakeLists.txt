include(${PROJECT_SOURCE_DIR}/cmake/Renderers.cmake)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MAP_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL
                  geos>=3.14 jansson libbrotlidec libcurl>=8.4 libprotobuf-c libzstd sqlite3>=3.38 zlib)
find_program(UNLOST_PROTOC protoc REQUIRED)
find_program(UNLOST_PROTOC_GEN_C protoc-gen-c REQUIRED)

set(parser ${CMAKE_CURRENT_BINARY_DIR}/vector_tile.pb-c)
add_custom_command(OUTPUT ${parser}.c ${parser}.h
                   COMMAND ${UNLOST_PROTOC} --plugin=${UNLOST_PROTOC_GEN_C} --c_out=.
                           -I${CMAKE_CURRENT_SOURCE_DIR}/decode vector_tile.proto
                   DEPENDS decode/vector_tile.proto VERBATIM)

# All that needs no GPU, apart, so that tests can reach it.
add_library(unlost_map_tiles OBJECT
            decode/content.c decode/decode.c decode/decompress.c decode/graticule.c decode/mesh.c
            decode/roles.c decode/tangles.c decode/tessellate.c decode/vector_tile.c ${parser}.c
            http/client.c http/disk_cache.c http/request.c http/response.c http/transfer.c
            source/folder.c source/html.c source/mbtiles.c source/open_path.c source/open_url.c
            source/pmtiles.c source/pmtiles_directory.c source/source.c source/template.c
            source/tilejson.c source/tileset.c
            load/fetcher.c load/load.c load/loader.c)
target_include_directories(unlost_map_tiles PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(unlost_map_tiles PUBLIC unlost_engine PkgConfig::MAP_LIBRARIES Threads::Threads m)

unlost_add_renderer(map
  SOURCES cache/gpu_tile.c cache/tile_cache.c
          draw/camera.c draw/canvas.c draw/last_frame.c draw/pipelines.c draw/plan.c draw/strokes.c
          draw/style.c layers.c map.c
  SHADERS draw/map.wgsl
  LIBRARIES unlost_map_tiles)
target_compile_definitions(unlost_map PRIVATE UL_VERSION="${PROJECT_VERSION}")
