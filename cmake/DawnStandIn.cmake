# The header of the tests' stand-in for Dawn: wgpu-native 29's, with a few of Dawn's additions.
set(UNLOST_TEST_WGPU29 "" CACHE PATH "A folder with wgpu-native 29, to test Dawn's backend without Dawn")
if(NOT UNLOST_BUILD_TESTS OR NOT UNLOST_TEST_WGPU29 OR UNLOST_ABI STREQUAL "dawn")
  return()
endif()

set(additions ${PROJECT_SOURCE_DIR}/tests/backend/dawn/additions.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${UNLOST_TEST_WGPU29}/webgpu.h)
file(READ ${UNLOST_TEST_WGPU29}/webgpu.h header)

function(add_enumerators type)
  list(TRANSFORM ARGN REPLACE ".+" "WGPU${type}_\\0, ")
  string(JOIN "" names ${ARGN})
  string(REPLACE "WGPU${type}_Force32 =" "WGPU${type}_Dawn = 0x50000, ${names}WGPU${type}_Force32 =" header "${header}")
  return(PROPAGATE header)
endfunction()
add_enumerators(FeatureName BufferMapExtendedUsages BufferMapWriteExtendedUsages ImplicitDeviceSynchronization)
add_enumerators(SType DawnFakeBufferOOMForTesting DawnShaderModuleSPIRVOptionsDescriptor
                DawnTogglesDescriptor ShaderModuleCompilationOptions)

set(UNLOST_STAND_IN_INCLUDE_DIR ${PROJECT_BINARY_DIR}/dawn-stand-in)
set(UNLOST_DAWN_COMMIT 0102030405060708090a0b0c0d0e0f1011121314)
file(GENERATE OUTPUT ${UNLOST_STAND_IN_INCLUDE_DIR}/webgpu.h CONTENT "${header}#include \"${additions}\"\n")
