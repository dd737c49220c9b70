file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(boresight_commands OBJECT ${sources})
boresight_compile_rules(boresight_commands)
target_link_libraries(boresight_commands PUBLIC boresight-io PkgConfig::jansson)

add_executable(boresight-cli main.c)
boresight_compile_rules(boresight-cli)
set_target_properties(boresight-cli PROPERTIES
  OUTPUT_NAME boresight RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(boresight-cli PRIVATE boresight_commands)

# The man page and the shell's completion are printed by programs that hold the table of commands.
# A cross build without an emulator cannot run them, and goes without.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  foreach(page man completion)
    add_executable(boresight_print_${page} print/${page}.c)
    boresight_compile_rules(boresight_print_${page})
    target_link_libraries(boresight_print_${page} PRIVATE boresight_commands)
    add_custom_command(TARGET boresight_print_${page} POST_BUILD
                       COMMAND boresight_print_${page} > ${page}.txt BYPRODUCTS ${page}.txt)
  endforeach()
endif()

# boresight_install_command(BIN SHARE): for cmake --install, and for the wheel.
function(boresight_install_command bin share)
  install(TARGETS boresight-cli DESTINATION ${bin})
  install(FILES ${PROJECT_BINARY_DIR}/cli/man.txt OPTIONAL
          DESTINATION ${share}/man/man1 RENAME boresight.1)
  install(FILES ${PROJECT_BINARY_DIR}/cli/completion.txt OPTIONAL
          DESTINATION ${share}/bash-completion/completions RENAME boresight)
endfunction()
