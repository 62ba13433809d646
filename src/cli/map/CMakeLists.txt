unlost_add_viewer(map SOURCES main.c LIBRARIES unlost_map)
