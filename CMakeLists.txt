cmake_minimum_required(VERSION 3.18)
project(boresight VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Puts a robot's sensors into one frame and on one clock")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(BORESIGHT_IO "Build libboresight-io and the command line" ON)
option(BORESIGHT_TESTS "Build the tests" OFF)
option(BORESIGHT_BENCH "Build the timing programs, which need Eigen and PCL" OFF)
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

# Apart from the rest of libboresight-io, so that the core's tests need no other library.
boresight_objects(boresight_sim_objects sim)
set_target_properties(boresight_sim_objects PROPERTIES EXCLUDE_FROM_ALL ON)

if(BORESIGHT_IO)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
  pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
  boresight_objects(boresight_io_objects io describe report)
  target_link_libraries(boresight_io_objects PRIVATE PkgConfig::jansson PkgConfig::lzf)
  add_library(boresight-io STATIC
    $<TARGET_OBJECTS:boresight_io_objects> $<TARGET_OBJECTS:boresight_sim_objects>)
  target_link_libraries(boresight-io PUBLIC boresight PRIVATE PkgConfig::jansson PkgConfig::lzf)
  add_subdirectory(cli)
endif()

if(BORESIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(BORESIGHT_BENCH)
  add_subdirectory(bench)
endif()
