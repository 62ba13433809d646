# The two Vulkan layers. The loader and the WebGPU layer both open them, so they are never unloaded.
include(GNUInstallDirs)
find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h REQUIRED)

add_library(unlost_vulkan_chain OBJECT chain/chain.c chain/registry.c)
target_include_directories(unlost_vulkan_chain SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_link_libraries(unlost_vulkan_chain PUBLIC unlost_common Threads::Threads ${CMAKE_DL_LIBS})

function(unlost_add_vulkan_layer name description)
  # common/vulkan_layers.c says why each manifest has such a folder to itself.
  set(folder ${name}/vulkan/explicit_layer.d)
  set(manifest ${UNLOST_PRIVATE_DIR}/${folder}/unlost_${name}.json)
  configure_file(manifest.json.in ${manifest} @ONLY)

  add_library(unlost_${name} MODULE ${ARGN})
  target_link_libraries(unlost_${name} PRIVATE unlost_vulkan_chain)
  target_link_options(unlost_${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(unlost_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${UNLOST_PRIVATE_DIR})

  install(TARGETS unlost_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/unlost)
  install(FILES ${manifest} DESTINATION ${CMAKE_INSTALL_LIBDIR}/unlost/${folder})
endfunction()

unlost_add_vulkan_layer(guard "Hides a device loss from the WebGPU backend, for unlost to recover"
  guard/cleanup.c guard/commands.c guard/device.c guard/errors.c guard/instance.c guard/memory.c
  guard/objects.c guard/submit.c guard/swapchain.c guard/wait.c guard/work.c)

unlost_add_vulkan_layer(injector "Returns Vulkan errors to a WebGPU backend on cue"
  injector/adapter.c injector/calls.c injector/device.c injector/dispatches.c injector/errors.c
  injector/faults.c injector/handle_map.c injector/junk.c injector/memory.c injector/stalls.c
  injector/state.c)
