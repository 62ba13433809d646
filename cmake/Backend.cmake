# Finds wgpu-native: in WGPU_ROOT (a release folder or a prefix), or wherever CMake looks by itself.
set(WGPU_ROOT "" CACHE PATH "A folder with wgpu-native's library and headers")
find_path(WGPU_INCLUDE_DIR wgpu.h HINTS ${WGPU_ROOT} PATH_SUFFIXES include include/webgpu webgpu REQUIRED)
find_library(WGPU_LIBRARY NAMES libwgpu_native.so libwgpu_native-release.so
             HINTS ${WGPU_ROOT} PATH_SUFFIXES lib REQUIRED)

add_library(wgpu_headers INTERFACE)
target_include_directories(wgpu_headers SYSTEM INTERFACE ${WGPU_INCLUDE_DIR})

add_library(wgpu_native SHARED IMPORTED)
set_target_properties(wgpu_native PROPERTIES IMPORTED_LOCATION ${WGPU_LIBRARY} IMPORTED_NO_SONAME ON)
target_link_libraries(wgpu_native INTERFACE wgpu_headers)
