# One timing program for each source: NAME.c is ours, pcl_NAME.cpp uses PCL, opencv_NAME.cpp uses
# OpenCV, ceres_NAME.cpp uses Ceres, and any other NAME.cpp uses Eigen. The target bench_NAME builds
# bench/NAME, and the target `benchmarks` builds them all.
enable_language(CXX)
pkg_check_modules(eigen REQUIRED IMPORTED_TARGET eigen3)
pkg_check_modules(pcl REQUIRED IMPORTED_TARGET pcl_features)
find_path(opencv_INCLUDE_DIRS opencv2/calib3d.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_package(Ceres REQUIRED)
add_custom_target(benchmarks)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} CXX_STANDARD 17)
  target_link_libraries(bench_${name} PRIVATE boresight-io)
  add_dependencies(benchmarks bench_${name})
  if(source MATCHES "\\.c$")
    boresight_compile_rules(bench_${name})
  elseif(source MATCHES "^pcl_")
    # Wider vectors would change Eigen's alignment from that of the installed PCL.
    target_link_libraries(bench_${name} PRIVATE PkgConfig::pcl)
  elseif(source MATCHES "^opencv_")
    target_include_directories(bench_${name} SYSTEM PRIVATE ${opencv_INCLUDE_DIRS})
    target_link_libraries(bench_${name} PRIVATE opencv_calib3d opencv_core)
  elseif(source MATCHES "^ceres_")
    # Like PCL, it is built for Eigen's default alignment.
    target_link_libraries(bench_${name} PRIVATE Ceres::ceres)
  else()
    target_link_libraries(bench_${name} PRIVATE PkgConfig::eigen)
    target_compile_options(bench_${name} PRIVATE -march=native)
  endif()
endforeach()
