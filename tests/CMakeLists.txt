# One program for each tests/MODULE/test_*.c.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} $<TARGET_OBJECTS:boresight_sim_objects>)
boresight_compile_rules(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC boresight)

# The linker sends these calls through support/allocations.c and support/simd.c.
foreach(function malloc calloc aligned_alloc realloc free bore_arena_take bore_arena_take_zeros bore_simd_widest)
  target_link_options(test_support PUBLIC LINKER:--wrap=${function},-u,__wrap_${function})
endforeach()

if(CMAKE_CROSSCOMPILING)
  target_include_directories(test_support PUBLIC cross)
else()
  boresight_require(cmocka:libcmocka-dev)
  target_link_libraries(test_support PUBLIC PkgConfig::cmocka)
endif()

# A locale with a decimal comma, to show that files do not depend on one.
add_custom_command(OUTPUT comma/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./comma)
add_custom_target(comma_locale DEPENDS comma/LC_NUMERIC)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
set(io_tests "^(io|describe|report)/")
if(NOT BORESIGHT_IO)
  list(FILTER test_sources EXCLUDE REGEX ${io_tests})
endif()
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "test_\\1_\\2" name ${source})
  add_executable(${name} ${source})
  boresight_compile_rules(${name})
  target_compile_options(${name} PRIVATE -Wno-unused-parameter)  # cmocka's `state`.
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  if(source MATCHES ${io_tests})
    target_link_libraries(${name} PRIVATE boresight-io)
    add_dependencies(${name} comma_locale)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
  endif()
endforeach()

# The vector operations are checked as each SIMD target compiles them.
foreach(simd baseline avx2 avx512)
  if(TARGET boresight_kernels_${simd})
    add_library(lanes_check_${simd} OBJECT base/lanes_check.simd.c)
    boresight_compile_rules(lanes_check_${simd})
    target_compile_definitions(lanes_check_${simd} PRIVATE BORE_SIMD_TARGET=${simd})
    target_compile_options(lanes_check_${simd} PRIVATE
      $<TARGET_PROPERTY:boresight_kernels_${simd},COMPILE_OPTIONS>)
    target_link_libraries(lanes_check_${simd} PRIVATE test_support)
    target_link_libraries(test_base_lanes PRIVATE lanes_check_${simd})
  endif()
endforeach()

# `make fuzz` compiles everything for libFuzzer, and links the second of these.
if(BORESIGHT_IO)
  add_executable(fuzz_replay fuzz/readers.c fuzz/replay.c)
  add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.c)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
  foreach(name fuzz_replay fuzz_readers)
    boresight_compile_rules(${name})
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE boresight-io)
  endforeach()
endif()
