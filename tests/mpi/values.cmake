# Tests of the arithmetic of reductions, and of choir.h. The oracles are in tests/values.
add_library(mpi_sample STATIC ../values/sample.c)
target_link_libraries(mpi_sample PUBLIC mpi_harness oracle)
target_link_libraries(mpi_test_operations mpi_sample)
foreach(program mpi_test_exact mpi_test_interface)
  target_link_libraries(${program} mpi_sample ${library})
endforeach()

set(shm -c "only(\"shm\") and all_ours")

mpi_test(operations.2 -n 2 ${shm} ./test_operations left_fold=1)
mpi_test(operations.5 WIDE -n 5 ${shm} ./test_operations left_fold=1)
mpi_test(operations.5.nodes WIDE -n 5 -e CHOIR_NODES=0,1,0,2,1 -c "never(\"shm\")" ./test_operations)
foreach(level scalar avx2)
  mpi_test(operations.${level} WIDE -n 3 -e CHOIR_SIMD=${level} ${shm} ./test_operations left_fold=1
    one_node_folds_from_the_left integers_wrap any_alignment nans_and_zeros)
endforeach()

set(exact -e CHOIR_REPRODUCIBLE=1)
set(once -c "[.calls[] | select(.algorithm != \"local\") | .reason] | unique == [\"exact sum\"]")
set(cases exact_types exact_sizes exact_on_every_number_of_ranks)
mpi_test(exact.2 -n 2 ${exact} ${once} ./test_exact ${cases})
mpi_test(exact.4.arrival WIDE -n 4 ${exact} ./test_operations arrival_order_changes_no_bit sum=2)
mpi_test(exact.9 WIDE -n 9 ${exact} ${once} ${shm} ./test_exact ${cases})
mpi_test(exact.24 WIDE LONG -n 24 ${exact} ${once} ${shm} ./test_exact exact_sizes longest=2000)
mpi_test(exact.7.nodes WIDE -n 7 ${exact} ${once} -e CHOIR_NODES=0,1,0,2,1,0,0 ./test_exact ${cases})
mpi_test(exact.4.forced WIDE -n 4 ${exact} ${once} -e CHOIR_NODES=0,1,2,3 -e CHOIR_SIMD=scalar
  -e CHOIR_ALGORITHM=allreduce=ring,reduce=host,reduce_scatter=host ./test_exact ${cases})
set(partial_sums -e CHOIR_ALGORITHM=allreduce=partial_sums,reduce=partial_sums,reduce_scatter=partial_sums,reduce_scatter_block=partial_sums
  -c "[ran(\"allreduce\", \"reduce\", \"reduce_scatter\"; \"partial_sums\")] | min > 0")
mpi_test(exact.7.partial_sums WIDE -n 7 ${exact} ${partial_sums} -e CHOIR_NODES=0,1,0,2,1,0,0
  ./test_exact ${cases})
mpi_test(exact.3.thread -n 3 ${exact} ${once} -e CHOIR_PROGRESS=thread ./test_exact ${cases})
mpi_test(exact.between_groups -n 2 ${exact} -a intercommunicator -m exact
  ./test_exact promise_broken_between_groups)
if(NOT hook)
  mpi_test(exact.no_hook -n 3 -e CHOIR_NODES=0,0,1 ${exact} -m exact -c "because(\"no progress hook\") == 9"
    ./test_exact promise_broken_without_progress)
endif()

set(cases short_floats short_floats_of_the_host)
set(wide -c "because(\"16-bit sum\") > 0")
mpi_test(short_floats.2 -n 2 ${shm} ${wide} ./test_exact ${cases})
mpi_test(short_floats.5 WIDE -n 5 ${shm} ${wide} ./test_exact ${cases})
mpi_test(short_floats.5.nodes WIDE -n 5 ${wide} -e CHOIR_NODES=0,1,0,2,1 ./test_exact ${cases})
mpi_test(short_floats.5.partial_sums WIDE -n 5 ${partial_sums} -e CHOIR_NODES=0,1,0,2,1
  ./test_exact ${cases} exactly=1)
mpi_test(short_floats.host -n 2 -a "16-bit floats with choir's operation" -e CHOIR_ALGORITHM=allreduce=host,scan=host
  ./test_exact ${cases} short_floats_between_groups tame=1)
mpi_test(short_floats.lifetime ${shm} ./test_exact short_floats_taken_apart
  short_floats_during_finalize)
mpi_test(short_floats.disabled -n 2 -r -e CHOIR_DISABLE=1 ./test_exact short_floats_by_allreduce
  short_floats_between_groups)

mpi_test(interface -n 3 -m no_such_thing -c "because(\"forced\") == 6" ./test_interface)

# Compiled here too, so that the warnings and the linter see it.
add_library(example_sum OBJECT ${PROJECT_SOURCE_DIR}/examples/sum.c)
target_link_libraries(example_sum mpi_harness)

# Only the distribution's hosts are sure to have a Fortran compiler and mpi4py that fit.
if(MPI_C_COMPILER MATCHES "^/usr/bin/" AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  host_tool(mpifort mpifort)
  mpi_test(examples SCRIPT check-examples ${PROJECT_BINARY_DIR} ${MPI_C_COMPILER} ${mpifort})
endif()
