# A user's project. With UNLOST_URL it fetches unlost; otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(UNLOST_URL)
  include(FetchContent)
  FetchContent_Declare(unlost GIT_REPOSITORY ${UNLOST_URL} GIT_TAG ${UNLOST_COMMIT})
  FetchContent_MakeAvailable(unlost)
else()
  find_package(unlost 0.1 REQUIRED)
endif()

add_executable(consumer ${MAIN} headers.c)
target_include_directories(consumer PRIVATE ${OWN_HEADERS})
target_link_libraries(consumer PRIVATE ${LIBRARIES})
