# FFTW's MPI library is built for Debian's Open MPI. check-apps runs these programs.
if(MPI_C_COMPILER MATCHES "mpicc.openmpi$")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(fftw_round_trip fftw_round_trip.c)
  target_link_libraries(fftw_round_trip fftw3_mpi fftw3 m MPI::MPI_C choir_strict)
  find_package(OpenMP REQUIRED COMPONENTS C)
  add_executable(root_threads root_threads.c)
  target_link_libraries(root_threads OpenMP::OpenMP_C m MPI::MPI_C choir_strict)
endif()
