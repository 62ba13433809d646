file(GLOB analysis_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/layer/shaders/*.c)
unlost_add_test(shaders SOURCES main.c cases.c fuzz.c generated.c ${analysis_sources} LABELS shaders)
