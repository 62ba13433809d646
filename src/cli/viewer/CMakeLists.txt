add_library(unlost_viewer STATIC command_line.c overlay.c viewer.c)
target_link_libraries(unlost_viewer PUBLIC unlost_engine unlost_common PRIVATE unlost_text m)
