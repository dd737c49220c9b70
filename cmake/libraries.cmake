# boresight_libraries(NAME ALIAS OBJECT...): libNAME.a as the target NAME, and libNAME.so as
# NAME-shared. Other projects link to them as boresight::ALIAS_static and boresight::ALIAS.
function(boresight_libraries name alias)
  add_library(${name} STATIC ${ARGN})
  add_library(${name}-shared SHARED ${ARGN})
  add_library(boresight::${alias}_static ALIAS ${name})
  add_library(boresight::${alias} ALIAS ${name}-shared)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias}_static)

  # Before 1.0, each minor release may change the binary interface.
  set_target_properties(${name}-shared PROPERTIES
    EXPORT_NAME ${alias} OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  foreach(target ${name} ${name}-shared)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endforeach()
endfunction()
