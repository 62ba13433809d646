unlost_add_example(flicker SOURCES flicker.c LIBRARIES unlost_map)
