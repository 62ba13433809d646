# What a program links with: each ABI's headers, CMake targets and pkg-config files.
include(CMakePackageConfigHelpers)

function(unlost_add_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;REQUIRES;LIBS;CFLAGS" "")
  configure_file(cmake/unlost.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

function(unlost_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  add_library(unlost::${name} ALIAS ${target})
  install(TARGETS ${target} EXPORT unlost LIBRARY DESTINATION lib)
endfunction()

function(unlost_export_again target name)
  add_library(unlost_as_${name} INTERFACE)
  target_link_libraries(unlost_as_${name} INTERFACE ${target})
  unlost_export(unlost_as_${name} ${name})
endfunction()

# Lays out the backend's headers in BUILT, as both <webgpu.h> and <webgpu/webgpu.h>.
function(unlost_gather_headers abi source built)
  if(abi STREQUAL "dawn")
    # Not dawn/native, whose functions would go round the layer.
    file(COPY ${source} ${source}/../webgpu DESTINATION ${built} PATTERN native EXCLUDE PATTERN wire EXCLUDE)
    file(CONFIGURE OUTPUT ${built}/webgpu.h CONTENT "#include \"dawn/webgpu.h\"\n")
    set(wrong_abi 27)
    set(wrong_name wgpuGetInstanceCapabilities)
    configure_file(cmake/abi.h.in ${built}/unlost-abi.h @ONLY)
    return()
  endif()

  foreach(header webgpu.h wgpu.h)
    file(CONFIGURE OUTPUT ${built}/webgpu/${header} CONTENT "#include \"../${header}\"\n")
    configure_file(${source}/${header} ${built}/${header} COPYONLY)
  endforeach()

  set(wrong_abi 27)
  set(wrong_name wgpuGetInstanceCapabilities)
  if(abi EQUAL 27)
    set(wrong_abi 29)
    set(wrong_name wgpuGetInstanceFeatures)
  endif()
  configure_file(cmake/abi.h.in ${built}/unlost-abi.h @ONLY)
endfunction()

function(unlost_use_headers target built installed)
  set(check "$<$<COMPILE_LANGUAGE:C,CXX>:-imacros@/unlost-abi.h>")
  string(REPLACE @ $<INSTALL_PREFIX>/${installed} installed_check "${check}")
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include>
                                                 $<INSTALL_INTERFACE:${installed}>)
  target_compile_options(${target} INTERFACE "$<INSTALL_INTERFACE:${installed_check}>")
  if(NOT PROJECT_IS_TOP_LEVEL)
    string(REPLACE @ ${built} built_check "${check}")
    target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${built}>
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_compile_options(${target} INTERFACE "$<BUILD_INTERFACE:${built_check}>")
  endif()
endfunction()

# LAYER is the target of libLIBRARY.so. The headers in SOURCE go to include/unlost/FOLDER.
function(unlost_add_link_targets layer library abi source folder)
  unlost_name_of(${abi} backend)
  set(built ${PROJECT_BINARY_DIR}/include/${folder})
  unlost_gather_headers(${abi} ${source} ${built})
  install(DIRECTORY ${built}/ DESTINATION include/unlost/${folder})
  unlost_use_headers(${layer} ${built} include/unlost/${folder})
  unlost_use_headers(${layer}_wrap ${built} include/unlost/${folder})

  set(headers "\${includedir}/unlost/${folder}")
  set(cflags "-I\${includedir} -I${headers} -imacros${headers}/unlost-abi.h")
  if(NOT UNLOST_DEBUG_LOSS)
    string(APPEND cflags " -DUNLOST_NO_DEBUG_LOSS")
    target_compile_definitions(${layer}_wrap INTERFACE UNLOST_NO_DEBUG_LOSS)
  endif()
  unlost_add_pkg_config(unlost-${backend} DESCRIPTION "unlost over ${backend}"
                        LIBS "-L\${libdir} -l${library}" CFLAGS "${cflags}")

  set(options ${PROJECT_BINARY_DIR}/src/layer/${layer}/generated/linked.wrap)
  set(installed lib/unlost-${backend}.wrap)
  install(FILES ${options} DESTINATION lib RENAME unlost-${backend}.wrap)
  install(TARGETS ${layer}_linked ARCHIVE DESTINATION lib)
  target_link_options(${layer}_wrap INTERFACE $<BUILD_INTERFACE:@${options}>
                                              $<INSTALL_INTERFACE:@$<INSTALL_PREFIX>/${installed}>)
  target_link_directories(${layer}_wrap INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/lib>
                                                  $<INSTALL_INTERFACE:lib>)
  unlost_export(${layer}_wrap ${backend}-wrap)
  unlost_add_pkg_config(unlost-${backend}-wrap DESCRIPTION "unlost over a static ${backend}"
                        LIBS "-L\${libdir} @\${prefix}/${installed}" CFLAGS "${cflags}")
endfunction()

unlost_name_of(${UNLOST_ABI} backend)
unlost_export(unlost unlost)
unlost_add_link_targets(unlost unlost ${UNLOST_ABI} ${WGPU_INCLUDE_DIR} webgpu)
unlost_export_again(unlost ${backend})
unlost_export_again(unlost_wrap wrap)
unlost_add_pkg_config(unlost DESCRIPTION "${PROJECT_DESCRIPTION}" REQUIRES unlost-${backend})
unlost_add_pkg_config(unlost-wrap DESCRIPTION "unlost over a static backend"
                      REQUIRES unlost-${backend}-wrap)

if(TARGET unlost_other)
  set(name wgpu${UNLOST_OTHER_ABI})
  unlost_export(unlost_other ${name})
  unlost_add_link_targets(unlost_other unlost-${name} ${UNLOST_OTHER_ABI} ${UNLOST_OTHER_INCLUDE_DIR} ${name})
endif()

if(UNLOST_BUILD_RENDERERS)
  unlost_add_pkg_config(unlost-engine DESCRIPTION "unlost's engine" REQUIRES unlost
                        LIBS "-L\${libdir} -lunlost_engine")
  foreach(name map scene sprite text)
    unlost_add_pkg_config(unlost-${name} DESCRIPTION "unlost's ${name} renderer" REQUIRES unlost-engine
                          LIBS "-L\${libdir} -lunlost_${name}")
  endforeach()
endif()

install(DIRECTORY include/unlost DESTINATION include)
write_basic_package_version_file(unlost-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/unlost-config-version.cmake DESTINATION lib/cmake/unlost)
install(EXPORT unlost NAMESPACE unlost:: FILE unlost-config.cmake DESTINATION lib/cmake/unlost)
