add_library(unlost_common STATIC bypass.c env_list.c memory_limit.c notice.c presence.c
                                 settings.c units.c vulkan_layers.c)
target_link_libraries(unlost_common PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
