# The build under pip. A build environment can hold only one release of a package, so the headers
# of the two ABIs come from two wheels of wgpu-py, which are fetched here unless a folder is named.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(unlost_fetch_headers variable release)
  if(${variable})
    return()
  endif()
  set(folder ${PROJECT_BINARY_DIR}/wgpu-${release})
  execute_process(COMMAND ${Python3_EXECUTABLE} -m pip download --quiet --no-deps
                          --only-binary :all: --dest ${folder} wgpu==${release}
                  RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "unlost is built with the headers in wgpu==${release}, which pip could not "
                        "download. Pass -C cmake.define.${variable}=FOLDER to use an unpacked copy.")
  endif()
  file(GLOB wheel ${folder}/*.whl)
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder} PATTERNS wgpu/resources)
  set(${variable} ${folder}/wgpu/resources CACHE PATH "" FORCE)
endfunction()

unlost_fetch_headers(WGPU_ROOT 0.31.1)
unlost_fetch_headers(UNLOST_OTHER_INCLUDE_DIR 0.32.0)
