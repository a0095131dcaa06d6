# Programs that use no harness, and the libraries that tests preload.

# plain_program(NAME SOURCES... [LIBRARIES ...]): the libraries come before the host's.
function(plain_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" LIBRARIES)
  add_executable(${name} ${program_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} ${program_LIBRARIES} MPI::MPI_C choir_strict)
  add_dependencies(mpi_tests ${name})
endfunction()

foreach(name cuda_driver faults gpu gpu_machine libsharp_coll no_ptrace old_libraries profiler serial wrong_ldexp)
  add_library(mock_${name} SHARED ../mocks/${name}.c)
  set_target_properties(mock_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    C_VISIBILITY_PRESET default)
  target_link_libraries(mock_${name} PRIVATE choir_strict)
  add_dependencies(mpi_tests mock_${name})
endforeach()
target_link_options(mock_cuda_driver PRIVATE -Wl,-soname,libcuda.so.1)
set_target_properties(mock_cuda_driver PROPERTIES NO_SONAME ON)
target_link_libraries(mock_profiler PRIVATE MPI::MPI_C)

plain_program(plain plain.c)
add_library(plain_module MODULE plain.c)
set_target_properties(plain_module PROPERTIES PREFIX "" OUTPUT_NAME plain C_VISIBILITY_PRESET default)
target_link_libraries(plain_module PRIVATE MPI::MPI_C choir_strict)
add_dependencies(mpi_tests plain_module)
plain_program(plain_with_choir plain.c LIBRARIES ${library})
plain_program(plain_with_profiler plain.c LIBRARIES mock_profiler)
plain_program(plain_with_profiler_inside plain.c ../mocks/profiler.c)
plain_program(no_init no_init.c)
foreach(linkage linked loaded)
  add_executable(serial_${linkage} serial.c)
  target_link_libraries(serial_${linkage} ${CMAKE_DL_LIBS} choir_strict)
  add_dependencies(mpi_tests serial_${linkage})
endforeach()
target_link_libraries(serial_linked -Wl,--no-as-needed mock_serial)
add_executable(without_mpi without_mpi.c)
target_link_libraries(without_mpi ${CMAKE_DL_LIBS} choir_strict)
add_dependencies(mpi_tests without_mpi)
plain_program(sessions sessions.c)
plain_program(stuck stuck.c LIBRARIES Threads::Threads)
target_compile_options(stuck PRIVATE -g)
plain_program(false_status false_board.c)
target_include_directories(false_status PRIVATE ${PROJECT_SOURCE_DIR}/src)

plain_program(revoke revoke.c)
plain_program(plain_with_old_libraries plain.c LIBRARIES -Wl,--no-as-needed mock_old_libraries)
plain_program(plain_with_sanitizer plain.c)
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_compile_options(plain_with_sanitizer PRIVATE -fsanitize=address)
  target_link_options(plain_with_sanitizer PRIVATE -fsanitize=address)
endif()

plain_program(large_counts large_counts.c)
target_link_libraries(large_counts ${CMAKE_DL_LIBS})
if(CHOIR_HOST STREQUAL openmpi)
  # The mock also has a vendor's file name, to test that choir finds a host that is not called
  # libmpi.
  add_library(mock_large_counts SHARED ../mocks/large_counts.c)
  set_target_properties(mock_large_counts PROPERTIES OUTPUT_NAME vendor C_VISIBILITY_PRESET default)
  target_link_libraries(mock_large_counts PRIVATE -Wl,--no-as-needed MPI::MPI_C choir_strict)
  plain_program(large_counts_on_newer_host large_counts.c
    LIBRARIES -Wl,--no-as-needed mock_large_counts)
endif()

foreach(binding ${fortran_bindings})
  foreach(name bindings collectives neighbours)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.F90)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fortran_${name}_${binding})
    add_custom_command(OUTPUT ${program} DEPENDS ${source}
      COMMAND ${mpifort} -DBINDING=${binding}
        $<$<NOT:$<BOOL:${CHOIR_HOST_HAS_PERSISTENT}>>:-DOLD_OPEN_MPI> -ffree-line-length-none
        -fallow-argument-mismatch -w ${source} -o ${program})
    add_custom_target(fortran_${name}_program_${binding} ALL DEPENDS ${program})
    add_dependencies(mpi_tests fortran_${name}_program_${binding})
  endforeach()
endforeach()
