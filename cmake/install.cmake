# What cmake --install puts in place, and the Debian package of it. The installed files find each
# other by relative paths, so the prefix can be chosen late, or moved.
include(CMakePackageConfigHelpers)

# boresight_install(NAME DESCRIPTION REQUIRES PRIVATE_FLAG...): both kinds of a library, and NAME.pc.
function(boresight_install name description requires)
  install(TARGETS ${name} ${name}-shared EXPORT boresight-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(JOIN ARGN " " private_flags)
  file(RELATIVE_PATH include_from_lib
       ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

boresight_install(boresight "${PROJECT_DESCRIPTION}" "" -lm -pthread)
if(BORESIGHT_IO)
  boresight_install(boresight-io "Files, reports and simulated sensors for boresight"
                    "boresight = ${PROJECT_VERSION}" ${io_link_flags})
  boresight_install_command(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_DATAROOTDIR})
endif()
install(DIRECTORY include/boresight TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES NOTICE TYPE DOC)
install(DIRECTORY LICENSES TYPE DOC)
install(FILES package.xml DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/boresight)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/boresight)
install(EXPORT boresight-targets NAMESPACE boresight:: DESTINATION ${package_folder})
write_basic_package_version_file(boresight-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/boresight-config.cmake ${PROJECT_BINARY_DIR}/boresight-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The boresight authors <authors@boresight.invalid>")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The command, the C libraries and their headers.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # Which also has the package run ldconfig.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS  # To link statically.
      "libjansson-dev, liblzf-dev, libpng-dev, libjpeg-dev, libyaml-dev, libexpat1-dev, \
liblz4-dev, libzstd-dev, libbz2-dev, zlib1g-dev, libsqlite3-dev")
  include(CPack)
endif()
