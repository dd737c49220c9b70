# A project of its own, which finds an installed boresight:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
project(boresight_examples LANGUAGES C CXX)

find_package(boresight 0.1 REQUIRED)

add_executable(align_points align_points.c)
target_link_libraries(align_points PRIVATE boresight::core)

add_executable(register_scans register_scans.c)
target_link_libraries(register_scans PRIVATE boresight::io)

add_executable(scan_to_map scan_to_map.cpp)
target_compile_features(scan_to_map PRIVATE cxx_std_17)
target_link_libraries(scan_to_map PRIVATE boresight::io_static)

add_executable(aim_at_plates aim_at_plates.cpp)
target_compile_features(aim_at_plates PRIVATE cxx_std_17)
target_link_libraries(aim_at_plates PRIVATE boresight::io)
