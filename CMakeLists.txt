cmake_minimum_required(VERSION 3.25)
project(unlost VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Makes WebGPU programs survive the loss of their GPU device")

if(PROJECT_IS_TOP_LEVEL AND NOT EMSCRIPTEN)
  find_package(cmocka 2 CONFIG QUIET GLOBAL)
  find_package(SDL3 CONFIG QUIET GLOBAL)
endif()
include(CMakeDependentOption)
cmake_dependent_option(UNLOST_BUILD_TESTS "Build the tests and examples" ON
                       "PROJECT_IS_TOP_LEVEL;cmocka_FOUND" OFF)
cmake_dependent_option(UNLOST_BUILD_RENDERERS "Build the engine and the renderers" ON
                       "PROJECT_IS_TOP_LEVEL;SDL3_FOUND" OFF)
option(UNLOST_DEBUG_LOSS "Compile unlost_lose_device and the keys that use it" ON)
option(UNLOST_WERROR "Treat warnings as errors" OFF)
set(UNLOST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Options.cmake)
if(EMSCRIPTEN)
  include(cmake/Web.cmake)
  return()
endif()
include(cmake/Backend.cmake)

add_subdirectory(src/common)
add_subdirectory(src/vulkan)
add_subdirectory(src/layer)
if(UNLOST_BUILD_RENDERERS)
  enable_language(CXX) # For Draco, which has no C interface.
  add_subdirectory(src/engine)
  add_subdirectory(src/sprite)
  add_subdirectory(src/text)
  add_subdirectory(src/scene)
  add_subdirectory(src/map)
endif()
add_subdirectory(src/cli)
include(cmake/Install.cmake)

if(UNLOST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
