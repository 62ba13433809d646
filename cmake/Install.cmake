# The install tree, its tarball and the wheel. Every part finds the others by relative paths.
set(layers unlost)
if(TARGET unlost_other)
  list(APPEND layers unlost_other)
endif()
list(TRANSFORM layers APPEND _probe OUTPUT_VARIABLE probes)

foreach(layer ${layers})
  add_dependencies(${layer} unlost_guard unlost_injector)
endforeach()
add_custom_target(unlost_all DEPENDS unlost_command ${layers} ${probes})
install(TARGETS unlost_command RUNTIME DESTINATION bin)
install(TARGETS ${probes} RUNTIME DESTINATION lib/unlost)

# reset_search_path(target folder [path-to-lib])
#
# Gives an installed binary its own search path: none, or the lib folder and what is bundled there.
# Left to CMake, the build tree's would end in an empty entry, which means the current folder; and
# conda's compiler adds its own folder to whatever it links.
function(reset_search_path target folder)
  set(installed ${ARGN})
  if(ARGN AND NOT target IN_LIST probes)
    list(APPEND installed ${ARGN}/unlost/bundled)
  endif()
  set(built ${installed} ${CMAKE_BUILD_RPATH})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${built}"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  # The older kind of search path also serves the libraries that are found on it.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_property(GLOBAL APPEND PROPERTY unlost_binaries $<TARGET_FILE:${target}>)

  set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  if(installed)
    list(JOIN installed : installed)
    install(CODE "file(RPATH_SET FILE \"${file}\" NEW_RPATH [[${installed}]])")
  else()
    install(CODE "file(RPATH_REMOVE FILE \"${file}\")")
  endif()
endfunction()

if(SKBUILD)
  # A wheel cannot hold links, so each library has one name.
  set_property(TARGET ${layers} PROPERTY VERSION)
  set_property(TARGET ${layers} PROPERTY SOVERSION)
  install(TARGETS ${layers} LIBRARY DESTINATION lib)
else()
  include(cmake/Linking.cmake)
  foreach(layer ${layers})
    add_dependencies(${layer}_wrap unlost_guard unlost_injector)
    add_dependencies(unlost_all ${layer}_wrap)
    reset_search_path(${layer}_wrap lib)
  endforeach()
endif()

reset_search_path(unlost_command bin)
reset_search_path(unlost_guard lib/unlost)
reset_search_path(unlost_injector lib/unlost)
foreach(layer ${layers})
  reset_search_path(${layer} lib)
  reset_search_path(${layer}_probe lib/unlost $ORIGIN/..)
endforeach()

if(SKBUILD)
  return()
endif()

install(FILES docs/unlost.1 DESTINATION share/man/man1)
install(FILES LICENSE DESTINATION share/doc/unlost)

# The layer's last resort is the backend that it was built with, in a folder of lib/unlost.
function(unlost_add_backend abi library)
  unlost_name_of(${abi} folder)
  set(file libwgpu_native.so)
  if(abi STREQUAL "dawn")
    set(file libwebgpu_dawn.so)
  endif()
  if(library STREQUAL ${UNLOST_PRIVATE_DIR}/${folder}/${file})
    add_dependencies(unlost wgpu_native) # It is made there, from an archive.
  else()
    file(REAL_PATH ${library} library)
    file(MAKE_DIRECTORY ${UNLOST_PRIVATE_DIR}/${folder})
    file(CREATE_LINK ${library} ${UNLOST_PRIVATE_DIR}/${folder}/${file} SYMBOLIC)
  endif()
  install(FILES ${library} DESTINATION lib/unlost/${folder} RENAME ${file})
endfunction()

unlost_add_backend(${UNLOST_ABI} ${WGPU_LIBRARY})
if(UNLOST_OTHER_LIBRARY)
  unlost_add_backend(${UNLOST_OTHER_ABI} ${UNLOST_OTHER_LIBRARY})
endif()

function(unlost_bundle)
  get_property(binaries GLOBAL PROPERTY unlost_binaries)
  install(CODE "
    set(binaries [[${binaries}]])
    execute_process(COMMAND [[${Python3_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/cmake/bundle.py]]
                            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" \${binaries}
                    COMMAND_ERROR_IS_FATAL ANY)")
endfunction()

if(UNLOST_BUILD_RENDERERS)
  cmake_language(DEFER CALL unlost_bundle) # After the renderers' own deferred calls.
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME unlost-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
