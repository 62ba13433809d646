include(${PROJECT_SOURCE_DIR}/cmake/Renderers.cmake)
