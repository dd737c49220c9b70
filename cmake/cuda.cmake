# The CUDA path. nvcc is called directly, so a build that does not ask for it needs no C++ compiler
# and spends no time on finding one.
set(BORESIGHT_CUDA_ARCHITECTURES "75;80;86;87;89;90" CACHE STRING
    "GPUs to make machine code for, oldest first; newer ones compile the first's PTX")
find_program(BORESIGHT_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(BORESIGHT_NVCC)
  file(REAL_PATH ${BORESIGHT_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH nvcc_folder)
  find_library(BORESIGHT_CUDART cudart_static HINTS ${nvcc_folder}/.. PATH_SUFFIXES lib64 lib)
endif()
if(NOT BORESIGHT_CUDART)
  if(BORESIGHT_CUDA)
    message(FATAL_ERROR "BORESIGHT_CUDA needs the CUDA toolkit; put its nvcc on the PATH")
  endif()
  return()
endif()

# boresight_nvcc(NAME SOURCE FLAG...): NAME.o, made only for what depends on the target NAME.
function(boresight_nvcc name source)
  set(object ${PROJECT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${BORESIGHT_NVCC} -c ${source} -o ${object} -MD -MF ${object}.d -std=c++17 -O2 ${ARGN}
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
            -Xcompiler=-fPIC,-fvisibility=hidden,-fno-math-errno
            "$<$<BOOL:${BORESIGHT_WERROR}>:-Werror=all-warnings>")
  add_custom_target(${name} DEPENDS ${object})
endfunction()

list(GET BORESIGHT_CUDA_ARCHITECTURES 0 oldest)
list(JOIN BORESIGHT_CUDA_ARCHITECTURES ",sm_" machines)
boresight_nvcc(boresight_cuda ${PROJECT_SOURCE_DIR}/src/cuda/device.cu
  -arch=compute_${oldest} -code=compute_${oldest},sm_${machines} --extended-lambda -lineinfo
  -diag-suppress=1675)  # The kernels' `#pragma GCC unroll`.
set(cuda_object ${PROJECT_BINARY_DIR}/boresight_cuda.o)
set(cuda_link_flags ${BORESIGHT_CUDART} -lstdc++ -ldl -lrt)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(tests/gpu/programs.cmake)
endif()
