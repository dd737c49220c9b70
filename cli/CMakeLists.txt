file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(boresight-cli ${sources})
boresight_compile_rules(boresight-cli)
set_target_properties(boresight-cli PROPERTIES
  OUTPUT_NAME boresight RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(boresight-cli PRIVATE boresight-io PkgConfig::jansson)
