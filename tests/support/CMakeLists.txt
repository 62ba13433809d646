find_package(cmocka 2 REQUIRED CONFIG GLOBAL)
find_package(X11 REQUIRED)
find_file(UNLOST_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATH_SUFFIXES share/vulkan/icd.d REQUIRED)

# One macro for each function of the backend's headers; route.h says why.
set(routes "")
file(GLOB headers ${WGPU_INCLUDE_DIR}/webgpu.h ${WGPU_INCLUDE_DIR}/wgpu.h)
foreach(header ${headers})
  file(STRINGS ${header} lines REGEX "^ *[A-Za-z].*[ *]wgpu[A-Za-z]+\\(")
  string(REGEX MATCHALL "wgpu[A-Z][A-Za-z]+" functions "${lines}")
  if(UNLOST_ABI STREQUAL "dawn")
    list(REMOVE_ITEM functions wgpuCreateInstance) # dawn/wgpu.h has its own.
  endif()
  list(TRANSFORM functions REPLACE ".+" "#define \\0(...) TEST_ROUTE(\\0)(__VA_ARGS__)\n")
  string(APPEND routes ${functions})
endforeach()
file(CONFIGURE OUTPUT generated/routed_functions.h CONTENT "${routes}")

# Links no WebGPU library: each test names its own, `unlost` or `wgpu_native`.
add_library(test_support STATIC compute.c device.c faults.c resources.c route.c test.c window.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include
                                               ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(test_support PUBLIC TEST_BARE_BACKEND="${WGPU_LIBRARY}"
                                               TEST_PRIVATE_DIR="${UNLOST_PRIVATE_DIR}")
if(UNLOST_ABI STREQUAL "dawn")
  target_compile_definitions(test_support PUBLIC TEST_ON_DAWN)
endif()
target_link_libraries(test_support PUBLIC cmocka::cmocka wgpu_headers X11::X11 Threads::Threads
                                          ${CMAKE_DL_LIBS})

# What every test runs in, for tests that unlost_add_test does not make. Drivers stay loaded, which
# is faster and lets the sanitizers name their frames.
set(UNLOST_TEST_ENVIRONMENT
    VK_DRIVER_FILES=${UNLOST_LAVAPIPE}
    VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1
    VK_LOADER_LAYERS_DISABLE=~implicit~
    MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR}/shader-cache
    LP_NUM_THREADS=1
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp:print_suppressions=0
    TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp:halt_on_error=1
    UBSAN_OPTIONS=print_stacktrace=1
    CACHE INTERNAL "")

# unlost_add_test(name SOURCES file... [LIBRARIES target...] [LABELS label...])
#
# A cmocka program under ctest. It may inject faults; CMOCKA_TEST_FILTER picks among its tests.
function(unlost_add_test name)
  unlost_add_bare_test(${name} LIBRARIES test_support ${ARGN})
endfunction()

function(unlost_add_bare_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${UNLOST_TEST_ENVIRONMENT};UNLOST_FAULTS="
                       LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()
