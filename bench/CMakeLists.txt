# bin/unlost-bench and its workloads in lib/bench. They find each other wherever the two are moved.
include(${PROJECT_SOURCE_DIR}/cmake/Renderers.cmake)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(driver ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/unlost-bench)
file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.py)
add_custom_command(OUTPUT ${driver}
                   COMMAND Python3::Interpreter -m zipapp ${CMAKE_CURRENT_SOURCE_DIR}/driver
                           --python "/usr/bin/env python3" --output ${driver}
                   DEPENDS ${driver_sources} COMMENT "Packing unlost-bench" VERBATIM)
add_custom_target(bench ALL DEPENDS ${driver})
add_dependencies(bench unlost unlost_command)

add_library(bench_figures STATIC workloads/figures.c)
target_include_directories(bench_figures PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(bench_figures PUBLIC wgpu_headers)

add_library(bench_gpu STATIC workloads/gpu.c)
target_link_libraries(bench_gpu PUBLIC bench_figures wgpu_native)

function(add_workload name)
  file(GLOB sources CONFIGURE_DEPENDS workloads/${name}.c workloads/${name}/*.c)
  add_executable(bench_${name} ${sources})
  target_include_directories(bench_${name} PRIVATE workloads)
  target_link_libraries(bench_${name} PRIVATE ${ARGN} bench_figures m)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} BUILD_RPATH "$ORIGIN/..;${CMAKE_BUILD_RPATH}"
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bench)
  add_dependencies(bench bench_${name})
endfunction()

foreach(name meshes simulate)
  add_workload(${name} bench_gpu)
  unlost_embed_shaders(bench_${name} workloads/${name}.wgsl)
endforeach()

add_workload(loops bench_gpu)
unlost_embed_shaders(bench_loops workloads/loops/loops.wgsl)

file(GLOB python_workload CONFIGURE_DEPENDS workloads/python/*.py workloads/loops/*.wgsl)
foreach(file ${python_workload})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bench/python/${name} COPYONLY)
endforeach()

if(TARGET unlost_view_command)
  add_library(bench_rig STATIC workloads/rig.c)
  target_link_libraries(bench_rig PUBLIC bench_figures unlost_scene)
  add_workload(cubes bench_rig)

  add_workload(showcase bench_rig unlost_common unlost_graphene)
  set(view ${PROJECT_SOURCE_DIR}/src/cli/view)
  target_sources(bench_showcase PRIVATE ${view}/must.c ${view}/orbit.c ${view}/showcase.c
                                        ${view}/stage.c)
endif()
