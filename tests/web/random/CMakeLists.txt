# The programs of tests/random, with no layer of their own: a page may put the package beneath them.
set(programs books.c compute.c draws.c formats.c groups.c maps.c misuse.c objects.c pipelines.c program.c queue.c
    readback.c render.c resources.c shaders.c transfers.c)
list(TRANSFORM programs PREPEND ${PROJECT_SOURCE_DIR}/tests/random/)
add_executable(random ${programs} ${PROJECT_SOURCE_DIR}/tests/support/compute.c device.c transcript.c)
target_include_directories(random PRIVATE . ${PROJECT_SOURCE_DIR}/tests/random ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random PRIVATE webgpu_bindings)
target_compile_options(random PRIVATE -O1)
# JSPI lets them wait, as they do natively.
target_link_options(random PRIVATE -O1 -sJSPI -sJSPI_EXPORTS=run_seed -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web
                    -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -Wno-experimental)
