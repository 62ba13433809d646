add_library(api_diary STATIC diary.c)
target_link_libraries(api_diary PUBLIC recovery_harness unlost)

foreach(name listeners policy pumped pumped_windows rebuilders retention sources)
  unlost_add_test(api_${name} SOURCES ${name}.c LIBRARIES api_diary LABELS api)
  add_dependencies(api_${name} unlost_guard unlost_injector)
endforeach()
set_property(TEST api_rebuilders APPEND PROPERTY LABELS threads)
