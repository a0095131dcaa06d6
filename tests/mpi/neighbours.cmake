# Tests of the neighbourhood collectives.
set(programs ./test_neighbours random_programs)
set(both ${programs} an_isolated_rank_is_left_alone)
set(rows "[.calls[] | select(.collective | test(\"neighbor\")) | select(.algorithm != \"local\")]")
set(all_calls -c "${rows} | map(.collective) | unique | length == 15")
set(names neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv
  neighbor_alltoallw)

mpi_test(neighbours.1 -n 1 ${driven} ${programs} graphs=9)
mpi_test(neighbours.2 ${all_calls} -c "only(\"shm\") and all_ours" ${programs}
  a_blocked_rank_delivers)
mpi_test(neighbours.two_nodes ${driven} -e CHOIR_NODES=0,1 ${all_calls} ${programs})
mpi_test(neighbours.node WIDE -n 10 ${all_calls} -c "only(\"shm\")" ${both} graphs=9)
foreach(algorithm linear smp smp:radix=3)
  list(TRANSFORM names APPEND =${algorithm} OUTPUT_VARIABLE forced)
  list(JOIN forced , forced)
  string(REGEX REPLACE ":.*" "" name ${algorithm})
  string(MAKE_C_IDENTIFIER ${algorithm} label)
  mpi_test(neighbours.${label} WIDE -n 8 -e CHOIR_NODES=0,1,0,2,0,1,0,1 -e CHOIR_ALGORITHM=${forced}
    ${all_calls} -c "${rows} | all(.algorithm == \"${name}\")" ${both} graphs=9 most=20000)
endforeach()
# With forms=1 the other collectives block. MPICH 4.0.2 gets some of the rest wrong.
if(NOT hook)
  set(preposted "${rows} | map(select(waits_for_hook)) | map(.algorithm) | unique == [\"linear\"]")
  mpi_test(neighbours.no_hook ${none} ${all_calls} -c "${preposted}" ${programs} a_blocked_rank_delivers
    forms=1)
  mpi_test(neighbours.no_hook_forced -n 3 -e CHOIR_ALGORITHM=neighbor_alltoall=linear -c "${preposted}"
    ${both} graphs=6 calls=5 forms=1)
  mpi_test(neighbours.no_hook_3 -n 3 -e CHOIR_NODES=0,1,0 -c "${preposted}" ${programs} graphs=6
    calls=5 forms=1)
endif()
mpi_test(neighbours.raced WIDE -n 6 ${rotate} -e CHOIR_NODES=0,1,2
  -c "${rows} | any(.reason == \"on trial\")" ${both} graphs=6 calls=200 sizes=3)
foreach(nodes 0 1)
  mpi_test(neighbours.rotating_${nodes} ${rotate} -e CHOIR_NODES=0,${nodes} -c "${rows} | all(.algorithm != \"host\")"
    ${programs} a_chain_with_open_ends forms=1 graphs=6 calls=60 sizes=4)
  mpi_test(neighbours.too_long_${nodes} -r -e CHOIR_NODES=0,${nodes}
    -m "neighbor_alltoall.* sent 16 bytes .* room for 8" ./test_neighbours a_block_is_too_long)
  mpi_test(neighbours.different_${nodes} -r -e CHOIR_NODES=0,${nodes}
    -m "rank 0 called neighbor_allgather and rank 1 called neighbor_alltoall"
    ./test_neighbours ranks_call_different_ones)
endforeach()
mpi_test(neighbours.disabled -e CHOIR_DISABLE=1 -a disabled
  -c "any(.calls[]; .collective == \"neighbor_alltoallv\" and .mean_bytes > 0)" ./test_neighbours
  on_the_host)

foreach(binding ${fortran_bindings})
  mpi_test(fortran.neighbours_${binding} -c "only(\"shm\") and all_ours"
    -c "${rows} | map(.collective) | unique | length == ${fortran_calls} / 17 * 5"
    ./fortran_neighbours_${binding})
endforeach()
