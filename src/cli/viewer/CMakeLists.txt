add_library(unlost_viewer STATIC captions.c command_line.c overlay.c viewer.c)
target_link_libraries(unlost_viewer PUBLIC unlost_engine unlost_common PRIVATE unlost_sprite unlost_text SDL3::SDL3 m)
