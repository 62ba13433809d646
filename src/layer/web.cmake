# The layer for a browser: an archive, and the list of functions that the linker must send to it.
unlost_generate(unlost web ${UNLOST_WEBGPU_DIR}/webgpu/webgpu.h)

add_library(unlost STATIC ${layer_sources} ${generated} ../common/settings.c ../common/units.c)
unlost_embed_shaders(unlost ${layer_shaders})
add_library(unlost::unlost ALIAS unlost)
target_include_directories(unlost PRIVATE ${root} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(unlost SYSTEM PUBLIC $<BUILD_INTERFACE:${UNLOST_WEBGPU_DIR}/webgpu>)
# Unoptimised, the table in real.h would link every function of the bindings.
target_compile_options(unlost PRIVATE -Os)
target_link_options(unlost INTERFACE
                    $<BUILD_INTERFACE:@${root}/generated/unlost.wrap>
                    $<INSTALL_INTERFACE:@$<INSTALL_PREFIX>/lib/unlost.wrap> -sALLOW_MEMORY_GROWTH)
if(NOT UNLOST_DEBUG_LOSS)
  target_compile_definitions(unlost PUBLIC UNLOST_NO_DEBUG_LOSS)
endif()

install(TARGETS unlost EXPORT unlost ARCHIVE DESTINATION lib
        INCLUDES DESTINATION include include/unlost/webgpu)
install(FILES ${root}/generated/unlost.wrap DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/include/unlost/unlost.h
              ${PROJECT_SOURCE_DIR}/include/unlost/error.h DESTINATION include/unlost)
install(FILES ${UNLOST_WEBGPU_DIR}/webgpu/webgpu.h DESTINATION include/unlost/webgpu)
install(EXPORT unlost NAMESPACE unlost:: FILE unlost-config.cmake DESTINATION lib/cmake/unlost)
