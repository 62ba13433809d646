# The Dawn that is installed in WGPU_ROOT, as one shared or static library.
if(UNLOST_OTHER_INCLUDE_DIR)
  message(FATAL_ERROR "A build for Dawn has no second ABI; leave UNLOST_OTHER_INCLUDE_DIR empty")
endif()
set(UNLOST_ABI dawn)
set(UNLOST_BUILD_RENDERERS OFF) # They use wgpu.h.
set(WGPU_INCLUDE_DIR ${WGPU_ROOT}/include/dawn)
target_include_directories(wgpu_headers SYSTEM INTERFACE ${WGPU_INCLUDE_DIR})
if(UNLOST_BUILD_TESTS)
  target_include_directories(wgpu_headers INTERFACE ${PROJECT_SOURCE_DIR}/tests/support/dawn)
endif()

find_library(dawn_library NAMES libwebgpu_dawn.so libwebgpu_dawn.a PATHS ${WGPU_ROOT}
             PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH NO_CACHE)
if(NOT dawn_library)
  message(FATAL_ERROR "${WGPU_ROOT} has Dawn's headers, but no libwebgpu_dawn.so or libwebgpu_dawn.a")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dawn_library})
set(UNLOST_DAWN_LIBRARIES stdc++ m CACHE STRING "What a static Dawn needs besides the C library")

if(dawn_library MATCHES [[\.a$]])
  # For programs that link only the layer, which loads its backend.
  set(needs ${UNLOST_DAWN_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
  set(WGPU_LIBRARY ${UNLOST_PRIVATE_DIR}/dawn/libwebgpu_dawn.so)
  file(CONFIGURE OUTPUT empty.c CONTENT "")
  add_library(wgpu_native SHARED ${PROJECT_BINARY_DIR}/empty.c)
  target_link_libraries(wgpu_native PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${dawn_library}>" ${needs})
  target_link_options(wgpu_native PRIVATE LINKER:-Bsymbolic)
  set_target_properties(wgpu_native PROPERTIES OUTPUT_NAME webgpu_dawn
                                               LIBRARY_OUTPUT_DIRECTORY ${UNLOST_PRIVATE_DIR}/dawn)
else()
  set(needs "")
  set(WGPU_LIBRARY ${dawn_library})
  add_library(wgpu_native SHARED IMPORTED)
  set_target_properties(wgpu_native PROPERTIES IMPORTED_LOCATION ${dawn_library})
endif()
target_link_libraries(wgpu_native INTERFACE wgpu_headers)
cmake_path(GET WGPU_LIBRARY PARENT_PATH backend_folder)
list(APPEND CMAKE_BUILD_RPATH ${backend_folder})

# Dawn installs no header that names its commit, so the library is asked.
try_run(status linked SOURCE_FROM_CONTENT commit.c [[
  #include <stdio.h>
  const unsigned char *commit(void) __asm__("_ZN4dawn6native8GetProcsEv");
  int main(void) { for (int i = 0; i < 20; i++) printf("%02x", commit()[i]); }
  ]] NO_CACHE LINK_LIBRARIES ${dawn_library} ${needs}
  COMPILE_OUTPUT_VARIABLE log RUN_OUTPUT_STDOUT_VARIABLE UNLOST_DAWN_COMMIT)
if(NOT linked OR NOT status EQUAL 0)
  message(FATAL_ERROR "Cannot run a program that links ${dawn_library}; see UNLOST_DAWN_LIBRARIES:\n${log}")
endif()
message(STATUS "Building for Dawn ${UNLOST_DAWN_COMMIT}")
