add_executable(unlost_command backend.c check.c environment.c explain.c info.c layout.c main.c
                              options.c phrase.c process.c report.c result.c run.c sentinel.c trial.c)
set_target_properties(unlost_command PROPERTIES OUTPUT_NAME unlost)
string(TOUPPER UL_ABI_${UNLOST_ABI} main_abi)
target_compile_definitions(unlost_command PRIVATE UL_VERSION="${PROJECT_VERSION}" UL_MAIN_ABI=${main_abi})
target_link_libraries(unlost_command PRIVATE unlost_common ${CMAKE_DL_LIBS})

function(add_probe layer abi)
  unlost_name_of(${abi} backend)
  string(REGEX MATCH "^[a-z]+" family ${backend})
  add_executable(${layer}_probe probe.c probe_${family}.c)
  target_compile_definitions(${layer}_probe PRIVATE UL_DAWN_COMMIT="${UNLOST_DAWN_COMMIT}")
  target_link_libraries(${layer}_probe PRIVATE ${layer} unlost_common ${CMAKE_DL_LIBS})
  set_target_properties(${layer}_probe PROPERTIES OUTPUT_NAME probe-${backend}
                                                  RUNTIME_OUTPUT_DIRECTORY ${UNLOST_PRIVATE_DIR})
endfunction()

add_probe(unlost ${UNLOST_ABI})
if(TARGET unlost_other)
  add_probe(unlost_other ${UNLOST_OTHER_ABI})
endif()

if(UNLOST_BUILD_RENDERERS)
  add_subdirectory(viewer)
  add_subdirectory(view)
  add_subdirectory(map)
endif()
