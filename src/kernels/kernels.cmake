# Only the file of an instruction set is compiled for it, so the library runs on any CPU.
set(kernels kernels.c scalar.c exact.c accumulator.c partial_sums.c avx2.c avx512.c neon.c)
list(TRANSFORM kernels PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
target_sources(choir_core PRIVATE ${kernels})

# The bits must be those of the source. GCC 12's vectoriser fuses complex products even under
# -ffp-contract=off, so it is off too.
set(CHOIR_KERNEL_FLAGS -fno-fast-math -ffp-contract=off -fno-tree-vectorize -fno-tree-slp-vectorize
  CACHE INTERNAL "")
set_property(SOURCE ${kernels} PROPERTY COMPILE_OPTIONS ${CHOIR_KERNEL_FLAGS})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/avx2.c APPEND PROPERTY COMPILE_OPTIONS
    -mavx2 -mf16c)
  set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/avx512.c APPEND PROPERTY COMPILE_OPTIONS
    -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()
