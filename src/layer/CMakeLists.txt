find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS *.c)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*.py ${PROJECT_SOURCE_DIR}/codegen/templates/*)

# Sets `root` and `generated` to the folder and the files of NAME's plumbing.
macro(unlost_generate name backend header)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(generated commands.c commands.h deferred.c deferred.h exports.c functions.h layouts.c layouts.h ${web_plumbing})
  list(TRANSFORM generated PREPEND ${root}/generated/)
  add_custom_command(
    OUTPUT ${generated}
    BYPRODUCTS ${root}/generated/aliases.ld ${root}/generated/linked.c ${root}/generated/linked.wrap
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/codegen/generate.py
            --compiler ${CMAKE_C_COMPILER} --backend ${backend} ${header} ${root}/generated
    DEPENDS ${generator} ${header} ${ARGN}
    COMMENT "Generating the plumbing of ${name}"
    VERBATIM)
endmacro()

# Only its header is needed, and is the same for every platform.
find_path(XXHASH_INCLUDE_DIR xxhash.h HINTS ${Python3_EXECUTABLE}/../../include NO_CMAKE_FIND_ROOT_PATH)
if(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "unlost needs xxhash.h, from xxHash 0.8 (Debian: libxxhash-dev; conda: xxhash)")
endif()
configure_file(${XXHASH_INCLUDE_DIR}/xxhash.h third_party/xxhash.h COPYONLY)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR}/third_party)

include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)
set(layer_shaders checkpoint/block_diff.wgsl objects/shader_copy.wgsl)

if(EMSCRIPTEN)
  list(FILTER layer_sources EXCLUDE REGEX "/(dawn|native|posix|wgpu)/[^/]*$")
  set(web_plumbing real.h wrapped.c wrapped.h unlost.wrap)
  include(web.cmake)
  return()
endif()
list(FILTER layer_sources EXCLUDE REGEX "/web/[^/]*$")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(support/posix/wide_hash.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

# Makes the layer for the headers in INCLUDE_DIR: the library NAME, from the objects NAME_objects.
function(unlost_add_layer name abi include_dir)
  unlost_name_of(${abi} backend)
  if(abi STREQUAL "dawn")
    unlost_generate(${name} ${backend} ${include_dir}/webgpu.h)
    list(FILTER layer_sources EXCLUDE REGEX "/wgpu/[^/]*$")
    set(definitions UL_DAWN UL_DAWN_COMMIT="${UNLOST_DAWN_COMMIT}")
  else()
    unlost_generate(${name} ${backend} ${include_dir}/wgpu.h ${include_dir}/webgpu.h)
    list(FILTER layer_sources EXCLUDE REGEX "/dawn/[^/]*$")
  endif()
  add_library(${name}_objects OBJECT ${layer_sources} ${generated})
  target_compile_definitions(${name}_objects PRIVATE ${definitions})
  unlost_embed_shaders(${name}_objects ${layer_shaders})
  target_include_directories(${name}_objects PRIVATE ${root} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${name}_objects SYSTEM PUBLIC ${include_dir})
  target_link_libraries(${name}_objects PUBLIC unlost_common Threads::Threads ${CMAKE_DL_LIBS})

  add_library(${name} SHARED $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(${name} PRIVATE unlost_common Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${include_dir}>)
  if(NOT UNLOST_DEBUG_LOSS)
    target_compile_definitions(${name}_objects PUBLIC UNLOST_NO_DEBUG_LOSS)
    target_compile_definitions(${name} INTERFACE UNLOST_NO_DEBUG_LOSS)
  endif()
  # Symbolic, since the backend exports the same names, and our own calls must reach ours.
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# For a program with a static backend: NAME_wrap is the layer again, under the names that the
# linker's --wrap gives to the program's calls, and NAME_linked goes into the program.
function(unlost_add_wrap name abi include_dir)
  unlost_name_of(${abi} backend)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_library(${name}_wrap SHARED $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(${name}_wrap PRIVATE unlost_common Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name}_wrap PRIVATE ${root}/generated/aliases.ld LINKER:-z,nodelete)
  set_target_properties(${name}_wrap PROPERTIES OUTPUT_NAME unlost-${backend}-wrap
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

  add_library(${name}_linked STATIC ${root}/generated/linked.c)
  target_include_directories(${name}_linked PRIVATE ${root} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${name}_linked SYSTEM PRIVATE ${include_dir})
  target_compile_definitions(${name}_linked PRIVATE $<TARGET_PROPERTY:${name}_objects,COMPILE_DEFINITIONS>)
  target_compile_options(${name}_linked PRIVATE -g0) # Packaging does not strip an archive.
  set_target_properties(${name}_linked PROPERTIES OUTPUT_NAME unlost-${backend}-linked
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_dependencies(${name}_linked ${name}_objects)
  add_dependencies(${name}_wrap ${name}_linked)
endfunction()

unlost_add_layer(unlost ${UNLOST_ABI} ${WGPU_INCLUDE_DIR})

if(UNLOST_OTHER_INCLUDE_DIR)
  unlost_add_layer(unlost_other ${UNLOST_OTHER_ABI} ${UNLOST_OTHER_INCLUDE_DIR})
  set_target_properties(unlost_other PROPERTIES OUTPUT_NAME unlost-wgpu${UNLOST_OTHER_ABI})
endif()

if(NOT SKBUILD)
  unlost_add_wrap(unlost ${UNLOST_ABI} ${WGPU_INCLUDE_DIR})
  if(TARGET unlost_other)
    unlost_add_wrap(unlost_other ${UNLOST_OTHER_ABI} ${UNLOST_OTHER_INCLUDE_DIR})
  endif()
endif()

# With its assertions and its validator, for the random programs.
if(UNLOST_BUILD_TESTS AND UNLOST_SANITIZE)
  add_library(unlost_checked ALIAS unlost)
elseif(UNLOST_BUILD_TESTS)
  unlost_add_layer(unlost_checked ${UNLOST_ABI} ${WGPU_INCLUDE_DIR})
  target_compile_options(unlost_checked_objects PRIVATE -UNDEBUG)
endif()

if(UNLOST_STAND_IN_INCLUDE_DIR)
  unlost_add_layer(unlost_on_stand_in dawn ${UNLOST_STAND_IN_INCLUDE_DIR})
  target_compile_options(unlost_on_stand_in_objects PRIVATE -UNDEBUG)
endif()
