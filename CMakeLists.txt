cmake_minimum_required(VERSION 3.18)
project(boresight VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Puts a robot's sensors into one frame and on one clock")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(BORESIGHT_IO "Build libboresight-io and the command line" ON)
option(BORESIGHT_TESTS "Build the tests" OFF)
option(BORESIGHT_WERROR "Treat warnings as errors" OFF)
if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/modules.cmake)
find_package(Threads REQUIRED)

boresight_objects(boresight_core_objects base math solve cloud align)
target_compile_definitions(boresight_core_objects PRIVATE BORE_VERSION="${PROJECT_VERSION}")
boresight_kernels(kernel_objects base math solve cloud align)
add_library(boresight STATIC $<TARGET_OBJECTS:boresight_core_objects> ${kernel_objects})
target_include_directories(boresight PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(boresight PUBLIC m Threads::Threads)

if(BORESIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
