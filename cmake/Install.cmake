# The install tree and its tarball. Every part finds the others by relative paths.
include(CMakePackageConfigHelpers)

set(layers unlost)
if(TARGET unlost_other)
  list(APPEND layers unlost_other)
endif()
list(TRANSFORM layers APPEND _probe OUTPUT_VARIABLE probes)

add_dependencies(unlost unlost_guard unlost_injector)
add_custom_target(unlost_all DEPENDS unlost_command ${layers} ${probes})
add_library(unlost::unlost ALIAS unlost)

# The backend's headers go along, because a program must be compiled for this build's ABI.
set(webgpu_headers include/unlost/webgpu)
install(TARGETS unlost EXPORT unlost LIBRARY DESTINATION lib
        INCLUDES DESTINATION include ${webgpu_headers})
if(TARGET unlost_other)
  install(TARGETS unlost_other LIBRARY DESTINATION lib)
endif()
install(TARGETS unlost_command RUNTIME DESTINATION bin)
install(TARGETS ${probes} RUNTIME DESTINATION lib/unlost)
install(FILES src/cli/python/sitecustomize.py DESTINATION lib/unlost/python)
install(DIRECTORY include/unlost DESTINATION include)
install(FILES ${WGPU_INCLUDE_DIR}/webgpu.h ${WGPU_INCLUDE_DIR}/wgpu.h DESTINATION ${webgpu_headers})
install(FILES docs/unlost.1 DESTINATION share/man/man1)
install(FILES LICENSE DESTINATION share/doc/unlost)

# conda's compiler writes its own folder into the search path of whatever it links.
function(reset_search_path target folder)
  set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  if(ARGN)
    install(CODE "file(RPATH_SET FILE \"${file}\" NEW_RPATH [[${ARGN}]])")
  else()
    install(CODE "file(RPATH_REMOVE FILE \"${file}\")")
  endif()
endfunction()

reset_search_path(unlost_command bin)
reset_search_path(unlost_guard lib/unlost)
reset_search_path(unlost_injector lib/unlost)
foreach(layer ${layers})
  reset_search_path(${layer} lib)
  reset_search_path(${layer}_probe lib/unlost $ORIGIN/..)
endforeach()

configure_file(cmake/unlost.pc.in unlost.pc @ONLY)
write_basic_package_version_file(unlost-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/unlost.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/unlost-config-version.cmake DESTINATION lib/cmake/unlost)
install(EXPORT unlost NAMESPACE unlost:: FILE unlost-config.cmake DESTINATION lib/cmake/unlost)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME unlost-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
