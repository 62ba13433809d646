# Not through pkg-config, which also wants the headers of all that HarfBuzz was built with.
find_path(HARFBUZZ_INCLUDE_DIR hb-gpu.h PATH_SUFFIXES harfbuzz REQUIRED)
find_library(HARFBUZZ_LIBRARY harfbuzz REQUIRED)
find_library(HARFBUZZ_GPU_LIBRARY harfbuzz-gpu REQUIRED)
find_path(FRIBIDI_INCLUDE_DIR fribidi.h PATH_SUFFIXES fribidi REQUIRED)
find_library(FRIBIDI_LIBRARY fribidi REQUIRED)
find_package(Fontconfig 2.17 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

unlost_add_renderer(text
  SOURCES atlas.c breaks.c fallback.c family.c font.c installed.c layout.c line.c paragraph.c
          pipeline.c renderer.c text.c wrap.c
  SHADERS text.wgsl
  LIBRARIES ${HARFBUZZ_GPU_LIBRARY} ${HARFBUZZ_LIBRARY} ${FRIBIDI_LIBRARY} Fontconfig::Fontconfig
            ICU::uc)
target_include_directories(unlost_text SYSTEM PRIVATE ${HARFBUZZ_INCLUDE_DIR} ${FRIBIDI_INCLUDE_DIR})
