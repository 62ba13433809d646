# What `unlost run` puts on PYTHONPATH.
foreach(file sitecustomize.py unlost/_backend.py)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${UNLOST_PRIVATE_DIR}/python/${name} COPYONLY)
  install(FILES ${file} DESTINATION lib/unlost/python)
endforeach()

# The package as the wheel lays it out, for PYTHONPATH=BUILD/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/unlost)
file(GLOB modules CONFIGURE_DEPENDS unlost/*.py)
file(MAKE_DIRECTORY ${package})
foreach(part ${modules} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK ${part} ${package}/${name} SYMBOLIC)
endforeach()
