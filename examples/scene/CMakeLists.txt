unlost_add_example(spin SOURCES spin.c LIBRARIES unlost::scene)
unlost_add_example(dunes SOURCES dunes.c SHADERS dunes.wgsl LIBRARIES unlost::scene)
