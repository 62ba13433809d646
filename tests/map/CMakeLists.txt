find_program(UNLOST_NGINX nginx PATH_SUFFIXES sbin REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TILE_WRITERS REQUIRED IMPORTED_TARGET libbrotlienc libjpeg libpng libwebp libzstd sqlite3 zlib)

add_library(test_map_tiles STATIC support/archive.c support/tiles.c)
target_link_libraries(test_map_tiles PUBLIC test_engine_support PkgConfig::TILE_WRITERS)

add_library(test_map_world STATIC support/server.c support/world.c)
target_link_libraries(test_map_world PUBLIC test_map_tiles unlost_map)
target_compile_definitions(test_map_world PRIVATE TEST_NGINX="${UNLOST_NGINX}"
                           TEST_NGINX_CONF="${CMAKE_CURRENT_SOURCE_DIR}/support/nginx.conf")

foreach(topic caching decoding formats)
  unlost_add_test(map_${topic} SOURCES ${topic}.c LIBRARIES test_map_tiles unlost_map_tiles
                  LABELS renderers)
endforeach()
target_sources(map_formats PRIVATE fuzz.c)
foreach(topic drawing memory network recovery remote sources style)
  unlost_add_test(map_${topic} SOURCES ${topic}.c LIBRARIES test_map_world LABELS renderers)
endforeach()

unlost_add_pytest(map_command test_command.py)
set_tests_properties(map_command PROPERTIES LABELS renderers)
