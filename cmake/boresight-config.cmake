# find_package(boresight) gives boresight::core and, unless only the core was built, boresight::io.
# These are shared libraries. The static ones are boresight::core_static and boresight::io_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/boresight-targets.cmake")
