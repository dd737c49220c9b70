# Turns the folders under src/ into object libraries.

# The language, warnings and floating-point rules of all the project's own code.
function(boresight_compile_rules target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    -fno-math-errno -fno-trapping-math $<$<BOOL:${BORESIGHT_WERROR}>:-Werror>)
endfunction()

function(boresight_glob out pattern)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns APPEND /${pattern})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# boresight_objects(TARGET MODULE...): the modules' portable code.
function(boresight_objects target)
  boresight_glob(sources *.c ${ARGN})
  list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")
  add_library(${target} OBJECT ${sources})
  boresight_compile_rules(${target})
endfunction()

# boresight_kernels(OUT MODULE...): each *.simd.c, compiled once for each SIMD target.
# The targets and their instruction sets match src/base/simd.c.
function(boresight_kernels out)
  boresight_glob(sources *.simd.c ${ARGN})
  if(NOT sources)
    return()
  endif()
  set(simd_targets baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    list(APPEND simd_targets avx2 avx512)
  endif()
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  set(objects)
  foreach(simd IN LISTS simd_targets)
    set(target boresight_${out}_${simd})
    add_library(${target} OBJECT ${sources})
    boresight_compile_rules(${target})
    target_compile_definitions(${target} PRIVATE BORE_SIMD_TARGET=${simd})
    target_compile_options(${target} PRIVATE -ffp-contract=fast ${${simd}_flags})
    list(APPEND objects $<TARGET_OBJECTS:${target}>)
  endforeach()
  set(${out} ${objects} PARENT_SCOPE)
endfunction()
