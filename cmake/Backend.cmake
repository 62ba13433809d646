# Finds the backend: wgpu-native in WGPU_ROOT (a release folder or a prefix) or wherever CMake looks
# by itself, or a Dawn that is installed in WGPU_ROOT.
#
# UNLOST_ABI is 27, 29 or dawn. The target wgpu_native is the backend's shared library in each case.
set(WGPU_ROOT "" CACHE PATH "A folder with the library and headers of wgpu-native or Dawn")
add_library(wgpu_headers INTERFACE)

# Sets OUT_VAR to the name that an ABI has in files and targets: wgpu27, wgpu29 or dawn.
function(unlost_name_of ABI OUT_VAR)
  string(REGEX REPLACE "^([0-9]+)$" "wgpu\\1" name ${ABI})
  set(${OUT_VAR} ${name} PARENT_SCOPE)
endfunction()

if(WGPU_ROOT AND EXISTS ${WGPU_ROOT}/include/dawn/webgpu.h)
  include(${CMAKE_CURRENT_LIST_DIR}/Dawn.cmake)
  return()
endif()

set(where "")
if(WGPU_ROOT)
  set(where PATHS ${WGPU_ROOT} NO_DEFAULT_PATH)
endif()
find_path(WGPU_INCLUDE_DIR wgpu.h ${where} PATH_SUFFIXES include include/webgpu webgpu)
find_library(WGPU_LIBRARY NAMES libwgpu_native.so libwgpu_native-release.so ${where}
             PATH_SUFFIXES lib)
if(NOT WGPU_INCLUDE_DIR OR NOT WGPU_LIBRARY)
  message(FATAL_ERROR "Set WGPU_ROOT to a folder with wgpu-native's shared library and wgpu.h, "
                      "or to the prefix of an installed Dawn")
endif()

# In the build tree, the loader finds this backend before any other that the environment has.
cmake_path(GET WGPU_LIBRARY PARENT_PATH backend_folder)
list(APPEND CMAKE_BUILD_RPATH ${backend_folder})

target_include_directories(wgpu_headers SYSTEM INTERFACE ${WGPU_INCLUDE_DIR})

add_library(wgpu_native SHARED IMPORTED)
set_target_properties(wgpu_native PROPERTIES IMPORTED_LOCATION ${WGPU_LIBRARY} IMPORTED_NO_SONAME ON)
target_link_libraries(wgpu_native INTERFACE wgpu_headers)

# Sets OUT_VAR to 27 or 29. The two headers share most names, but not their values and layouts.
function(unlost_abi_of INCLUDE_DIR OUT_VAR)
  find_file(header webgpu.h PATHS ${INCLUDE_DIR} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(READ ${header} text)
  if(text MATCHES "wgpuGetInstanceFeatures")
    set(${OUT_VAR} 29 PARENT_SCOPE)
  elseif(text MATCHES "wgpuGetInstanceCapabilities")
    set(${OUT_VAR} 27 PARENT_SCOPE)
  else()
    message(FATAL_ERROR "${header} is the header of neither wgpu-native 27 nor 29")
  endif()
endfunction()

unlost_abi_of(${WGPU_INCLUDE_DIR} UNLOST_ABI)

set(UNLOST_OTHER_INCLUDE_DIR "" CACHE PATH "Headers of the other ABI, to build the layer for it too")
if(UNLOST_OTHER_INCLUDE_DIR)
  unlost_abi_of(${UNLOST_OTHER_INCLUDE_DIR} UNLOST_OTHER_ABI)
  if(UNLOST_OTHER_ABI EQUAL UNLOST_ABI)
    message(FATAL_ERROR "UNLOST_OTHER_INCLUDE_DIR has the main build's ABI, ${UNLOST_ABI}")
  endif()
  # Optional. It lies beside the headers in a wheel, and in lib/ of a release.
  find_library(UNLOST_OTHER_LIBRARY NAMES libwgpu_native.so libwgpu_native-release.so
               PATHS ${UNLOST_OTHER_INCLUDE_DIR} PATH_SUFFIXES ../lib ../../lib NO_DEFAULT_PATH NO_CACHE)
endif()
