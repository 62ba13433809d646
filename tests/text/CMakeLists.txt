foreach(name drawing fallback input recovery wrap)
  unlost_add_test(text_${name} SOURCES ${name}.c page.c
                  LIBRARIES test_engine_support unlost::text m LABELS renderers)
endforeach()
target_include_directories(text_drawing SYSTEM PRIVATE ${HARFBUZZ_INCLUDE_DIR})
target_link_libraries(text_drawing PRIVATE ${HARFBUZZ_LIBRARY})
