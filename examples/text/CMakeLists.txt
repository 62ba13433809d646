unlost_add_example(hello_text SOURCES hello_text.c LIBRARIES unlost::text)
