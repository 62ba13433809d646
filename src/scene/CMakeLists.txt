# Not through pkg-config, which also wants the headers of all that graphene was built with.
find_path(GRAPHENE_INCLUDE_DIR graphene.h PATH_SUFFIXES graphene-1.0 REQUIRED)
find_library(GRAPHENE_LIBRARY graphene-1.0 REQUIRED)
cmake_path(GET GRAPHENE_LIBRARY PARENT_PATH graphene_folder)
find_path(GRAPHENE_CONFIG_DIR graphene-config.h HINTS ${graphene_folder}/graphene-1.0/include REQUIRED)
add_library(unlost_graphene INTERFACE)
target_include_directories(unlost_graphene SYSTEM INTERFACE ${GRAPHENE_INCLUDE_DIR} ${GRAPHENE_CONFIG_DIR})
target_link_libraries(unlost_graphene INTERFACE ${GRAPHENE_LIBRARY})

find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

find_package(meshoptimizer CONFIG REQUIRED)
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)

add_library(unlost_draco STATIC formats/gltf/draco_decoder.cpp)
get_target_property(options unlost_draco COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "-prototypes$") # These are for C alone.
set_target_properties(unlost_draco PROPERTIES COMPILE_OPTIONS "${options}" CXX_STANDARD 17
                                              CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF)
target_include_directories(unlost_draco SYSTEM PRIVATE ${DRACO_INCLUDE_DIR})
target_link_libraries(unlost_draco PRIVATE ${DRACO_LIBRARY})

# The parsers need no device, so that they can be fuzzed alone.
add_library(unlost_scene_formats STATIC
  formats/babylon_env.c formats/dds.c formats/json.c formats/radiance.c formats/reader.c formats/sky.c
  formats/gltf/accessors.c formats/gltf/animations.c formats/gltf/buffers.c formats/gltf/document.c
  formats/gltf/draco.c formats/gltf/extensions.c formats/gltf/lights.c formats/gltf/materials.c
  formats/gltf/meshes.c formats/gltf/meshopt.c formats/gltf/nodes.c)
target_include_directories(unlost_scene_formats PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(unlost_scene_formats SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(unlost_scene_formats PUBLIC wgpu_headers ${JANSSON_LIBRARY} m
                                           PRIVATE meshoptimizer::meshoptimizer unlost_draco)

unlost_add_renderer(scene
  SOURCES scene.c
          render/behind.c render/frame.c render/renderer.c
          shadow/casters.c shadow/fit.c shadow/shadow.c
          draw/list.c draw/order.c draw/painter.c draw/pipelines.c draw/source.c draw/view.c
          model/animation.c model/assets.c model/model.c
          graph/node.c
          environment/bake.c environment/cube.c environment/environment.c
          resources/form.c resources/instances.c resources/material.c resources/mesh.c
          support/gpu.c support/host.c support/space.c
  SHADERS shaders/backdrop.wgsl shaders/bake.wgsl shaders/bake_sheen.wgsl shaders/blur.wgsl
          shaders/frame.wgsl shaders/halve.wgsl shaders/layers.wgsl shaders/lighting.wgsl
          shaders/material.wgsl shaders/mesh.wgsl shaders/plain.wgsl shaders/present.wgsl
          shaders/shadows.wgsl shaders/sheen.wgsl shaders/surface.wgsl
  LIBRARIES unlost_scene_formats unlost_graphene)
