add_library(unlost_common STATIC env_list.c notice.c presence.c settings.c units.c vulkan_layers.c)
