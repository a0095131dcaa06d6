# Tests of the reduction kernels alone, and the oracles that tests/mpi/values.cmake also uses.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

add_library(oracle STATIC oracle.c terms.c rounded.c)
target_include_directories(oracle PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(oracle PUBLIC PkgConfig::MPFR m choir_strict)

foreach(name every_kernel test_exact_sums test_kernel_values)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} oracle choir_core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS any-host TIMEOUT 300)
endforeach()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_test(NAME every_kernel_neon COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/neon.sh
    ${PROJECT_SOURCE_DIR} ${CHOIR_KERNEL_FLAGS} $<TARGET_PROPERTY:choir_strict,INTERFACE_COMPILE_OPTIONS>
    COMMAND_EXPAND_LISTS)
  set_tests_properties(every_kernel_neon PROPERTIES LABELS any-host TIMEOUT 300 SKIP_RETURN_CODE 77)

  # No instruction of a better level may leak into a lesser one. Sanitizers do not run emulated.
  find_program(QEMU_X86_64 qemu-x86_64)
  if(QEMU_X86_64 AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    add_test(NAME every_kernel_nehalem COMMAND ${QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:every_kernel> scalar)
    set_tests_properties(every_kernel_nehalem PROPERTIES LABELS any-host TIMEOUT 300)
  endif()
endif()
