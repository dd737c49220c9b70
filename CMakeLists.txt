cmake_minimum_required(VERSION 3.21)
project(boresight VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Puts a robot's sensors into one frame and on one clock")

option(BORESIGHT_IO "Build libboresight-io and the command line" ON)
option(BORESIGHT_PYTHON "Build the Python package, which needs Cython and NumPy" OFF)
option(BORESIGHT_CUDA "Build the experimental CUDA path into libboresight-io" OFF)
option(BORESIGHT_INSTALL "Add the rules for cmake --install and cpack" ${PROJECT_IS_TOP_LEVEL})
option(BORESIGHT_TESTS "Build the tests" OFF)
option(BORESIGHT_BENCH "Build the timing programs, which need the peers' libraries" OFF)
option(BORESIGHT_WERROR "Treat warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)
include(cmake/modules.cmake)
include(cmake/require.cmake)
find_package(Threads REQUIRED)

set(core_modules base math solve camera image clock frames board cloud imu rig align detect map
    rectify pose armor calib fuse)
boresight_objects(boresight_core_objects ${core_modules})
target_compile_definitions(boresight_core_objects PRIVATE BORE_VERSION="${PROJECT_VERSION}")
boresight_kernels(kernels ${core_modules})
boresight_libraries(boresight core $<TARGET_OBJECTS:boresight_core_objects> ${kernels})
target_link_libraries(boresight PUBLIC m Threads::Threads)
target_link_libraries(boresight-shared PRIVATE m Threads::Threads)

# Apart from the rest of libboresight-io, so that the core's tests need no other library.
boresight_objects(boresight_sim_objects sim)
set_target_properties(boresight_sim_objects PROPERTIES EXCLUDE_FROM_ALL ON)

include(cmake/cuda.cmake)

if(BORESIGHT_IO)
  boresight_require(jansson:libjansson-dev liblzf:liblzf-dev libpng:libpng-dev libjpeg:libjpeg-dev
    yaml-0.1:libyaml-dev expat:libexpat1-dev
    liblz4:liblz4-dev libzstd:libzstd-dev BZip2:libbz2-dev zlib:zlib1g-dev sqlite3:libsqlite3-dev)
  boresight_objects(boresight_io_objects io survey describe report)
  target_link_libraries(boresight_io_objects PRIVATE ${required_targets})
  boresight_kernels(io_kernels io)
  set(io_objects $<TARGET_OBJECTS:boresight_io_objects> ${io_kernels}
    $<TARGET_OBJECTS:boresight_sim_objects>)
  set(io_link_flags ${required_link_flags})
  if(BORESIGHT_CUDA)
    add_dependencies(boresight_io_objects boresight_cuda)
    list(APPEND io_objects ${cuda_object})
    list(APPEND io_link_flags ${cuda_link_flags})
  else()
    target_sources(boresight_io_objects PRIVATE src/cuda/absent.c)
  endif()
  boresight_libraries(boresight-io io ${io_objects})
  target_link_libraries(boresight-io PUBLIC boresight PRIVATE ${io_link_flags})

  # The core's shared library hides its internals, so this one takes a private copy of those that it
  # uses from the static library. They hold no state.
  target_link_libraries(boresight-io-shared
    PUBLIC boresight-shared PRIVATE boresight ${io_link_flags})
  target_link_options(boresight-io-shared PRIVATE LINKER:--exclude-libs,ALL)
  add_subdirectory(cli)
endif()

if(BORESIGHT_PYTHON)
  add_subdirectory(python)
endif()

if(BORESIGHT_INSTALL)
  include(cmake/install.cmake)
endif()

if(BORESIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(BORESIGHT_BENCH)
  add_subdirectory(bench)
endif()
