set(support ${PROJECT_SOURCE_DIR}/src/layer/support)
unlost_add_test(guest_storage LIBRARIES unlost_common LABELS guest
                SOURCES storage.c ${support}/extents.c ${support}/posix/pages.c ${support}/posix/spill.c)
target_link_options(guest_storage PRIVATE LINKER:--wrap=fallocate)
unlost_add_test(guest_process SOURCES process.c LIBRARIES unlost_common LABELS guest)
