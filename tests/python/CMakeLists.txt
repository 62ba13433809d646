set(UNLOST_TEST_PYTHONS "" CACHE STRING "Interpreters with wgpu-py and pygfx, to test under unlost")

foreach(python ${UNLOST_TEST_PYTHONS})
  cmake_path(GET python PARENT_PATH bin)
  cmake_path(GET bin PARENT_PATH prefix)
  cmake_path(GET prefix FILENAME name)
  unlost_add_pytest(python${name} test_python.py UNLOST_TEST_PYTHON=${python})
  unlost_add_pytest(python_package${name} test_package.py UNLOST_TEST_PYTHON=${python})
endforeach()
