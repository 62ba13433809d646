unlost_add_example(paint SOURCES paint.c SHADERS paint.wgsl LIBRARIES unlost::engine)
unlost_add_example(round_trip SOURCES round_trip.c LIBRARIES unlost::engine)
