# The package is laid out in this folder of the build, where Python can import it as it is.
# scikit-build-core installs the same files into a wheel, with the command.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(NOT Python_Development.Module_FOUND)
  boresight_fail_for_packages(python3-dev)
endif()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB native_sources CONFIGURE_DEPENDS native/*)
add_custom_command(
  OUTPUT _native.c DEPENDS ${native_sources}
  COMMAND Python::Interpreter -m cython --module-name boresight._native -o _native.c
          -I ${CMAKE_CURRENT_SOURCE_DIR}/native ${CMAKE_CURRENT_SOURCE_DIR}/native/_native.pyx)
Python_add_library(boresight-python MODULE WITH_SOABI _native.c)
set_target_properties(boresight-python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY boresight C_VISIBILITY_PRESET hidden)
target_compile_definitions(boresight-python PRIVATE NPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION)
# Glue is no faster at higher levels, and takes much longer to compile.
target_compile_options(boresight-python PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(boresight-python PRIVATE boresight-io Python::NumPy)
target_link_options(boresight-python PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB modules CONFIGURE_DEPENDS boresight/*.py boresight/*.pyi boresight/py.typed)
file(COPY ${modules} DESTINATION boresight)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})

if(SKBUILD)
  install(TARGETS boresight-python DESTINATION boresight)
  boresight_install_command(${SKBUILD_SCRIPTS_DIR} ${SKBUILD_DATA_DIR}/share)
endif()
