unlost_add_example(flipbook SOURCES flipbook.c LIBRARIES unlost::sprite)
unlost_add_example(sheet SOURCES sheet.c LIBRARIES unlost::sprite)
unlost_add_example(trails SOURCES trails.c SHADERS trails.wgsl LIBRARIES unlost::sprite)
