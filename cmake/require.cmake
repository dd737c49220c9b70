# Finds system libraries, or stops and names the packages that bring them.

# The leading spaces keep CMake from wrapping the command.
function(boresight_fail_for_packages)
  list(JOIN ARGN " " packages)
  message(FATAL_ERROR "boresight needs system packages that are missing. On Debian or Ubuntu:\n"
                      "  sudo apt install ${packages}\n")
endfunction()

# boresight_require(MODULE:PACKAGE...): the target PkgConfig::MODULE for each pkg-config module,
# which comes with that Debian package. Lists them all in required_targets and required_link_flags.
# A macro, as pkg_check_modules() also sets variables.
macro(boresight_require)
  find_package(PkgConfig QUIET)
  set(missing_packages)
  set(required_targets)
  set(required_link_flags)
  if(NOT PKG_CONFIG_FOUND)
    list(APPEND missing_packages pkg-config)
  endif()
  foreach(requirement ${ARGN})
    string(REGEX MATCH "^[^:]+" module ${requirement})
    string(REGEX MATCH "[^:]+$" package ${requirement})
    if(module STREQUAL "BZip2")  # Debian ships it without a pkg-config file.
      find_package(BZip2 QUIET)
      list(APPEND required_targets BZip2::BZip2)
      list(APPEND required_link_flags -lbz2)
    elseif(PKG_CONFIG_FOUND)
      pkg_check_modules(${module} QUIET IMPORTED_TARGET ${module})
      list(APPEND required_targets PkgConfig::${module})
      list(APPEND required_link_flags ${${module}_LDFLAGS})
    endif()
    if(NOT ${module}_FOUND)
      list(APPEND missing_packages ${package})
    endif()
  endforeach()
  if(missing_packages)
    boresight_fail_for_packages(${missing_packages})
  endif()
endmacro()
