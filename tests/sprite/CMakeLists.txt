foreach(name cost drawing input recovery with_text)
  unlost_add_test(sprite_${name} SOURCES ${name}.c board.c
                  LIBRARIES test_engine_support unlost::sprite LABELS renderers)
endforeach()
target_link_libraries(sprite_with_text PRIVATE unlost::text)

unlost_add_test(sprite_formats SOURCES formats.c fuzz.c
                LIBRARIES test_support unlost_sprite_formats LABELS renderers)
