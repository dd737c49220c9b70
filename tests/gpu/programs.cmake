# The programs of `make test-gpu` and `make lint-cuda`. They need only the core, so they take the
# small cmocka of the cross build. No other target builds them.
set(tests ${PROJECT_SOURCE_DIR}/tests)
boresight_nvcc(boresight_loops ${tests}/gpu/loops.cpp -I${tests} -Wno-deprecated-gpu-targets)
add_library(gpu_support OBJECT EXCLUDE_FROM_ALL ${tests}/support/check.c ${tests}/support/scans.c)
boresight_compile_rules(gpu_support)
target_include_directories(gpu_support PUBLIC ${tests} ${tests}/cross)

# gpu_program(NAME SOURCE DEVICE), where the device is cuda or loops.
function(gpu_program name source device)
  add_executable(${name} EXCLUDE_FROM_ALL ${tests}/gpu/${source}
    $<TARGET_OBJECTS:boresight_sim_objects>)
  boresight_compile_rules(${name})
  target_compile_options(${name} PRIVATE -Wno-unused-parameter)
  add_dependencies(${name} boresight_${device})
  target_link_libraries(${name} PRIVATE
    gpu_support ${PROJECT_BINARY_DIR}/boresight_${device}.o boresight ${cuda_link_flags})
endfunction()

gpu_program(gpu_compare compare.c cuda)
gpu_program(gpu_timing timing.c cuda)
gpu_program(loops_compare compare.c loops)
gpu_program(loops_failures failures.c loops)
