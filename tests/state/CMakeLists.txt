add_library(state_scenes OBJECT props.c scene.c)
target_link_libraries(state_scenes PUBLIC test_support)

foreach(kind attachments buffers commands pipelines queries textures)
  unlost_add_test(state_${kind} SOURCES ${kind}.c LIBRARIES state_scenes unlost)
endforeach()
