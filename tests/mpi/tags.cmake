# Tests on hosts with few tags: the least that MPI allows, and the 19 bits of some fabrics. The
# MPI-5 ABI's library is known by its file name, so no mock can stand in for it.
if(CHOIR_HOST STREQUAL abi)
  return()
endif()
add_library(mock_strict_host SHARED mocks/strict_host.c)
set_target_properties(mock_strict_host PROPERTIES PREFIX "" OUTPUT_NAME strict_host
  C_VISIBILITY_PRESET default)
target_link_libraries(mock_strict_host PRIVATE -Wl,--no-as-needed MPI::MPI_C choir_strict)
add_dependencies(mpi_tests mock_strict_host)

set(scans_are_ours -o "out of tags"
  -c "[.calls[] | select(.collective | test(\"scan\"))] | all(.algorithm != \"host\")")
set(named sizes collectives roots_and_operations two_roots_of_a_bcast blocks_that_never_come
  own_block_too_long)
foreach(bits 15 19)
  math(EXPR highest "(1 << ${bits}) - 1")
  set(few -w "env LD_PRELOAD=./strict_host.so" -e TEST_TAG_UB=${highest} -e CHOIR_LEARN=0)
  set(pair ${few} -e CHOIR_NODES=0,1)
  set(five -n 5 ${few} -e CHOIR_NODES=0,1,0,2,1)
  set(ours -c "never(\"host\") and never(\"shm\")")

  mpi_test(tags.collectives_${bits} ${driven} ${pair} ${ours} ./test_collectives counts at_random
    most=65536 rounds=10)
  mpi_test(tags.neighbours_${bits} ${driven} ${pair} ${ours} ./test_neighbours random_programs
    graphs=4)
  mpi_test(tags.live_${bits} ${driven} ${pair} ${scans_are_ours} ./test_tags)
  mpi_test(tags.mistakes_${bits} WAITS SCRIPT check-mistakes ${pair} ./test_mistakes ${named})

  mpi_test(tags.collectives_nodes_${bits} WIDE LONG ${five} ${ours} ./test_collectives most=32768)
  mpi_test(tags.live_nodes_${bits} WIDE LONG ${five} ${scans_are_ours} ./test_tags)
  foreach(form 0 1 2)
    mpi_test(tags.mistakes_nodes_${bits}_${form} WIDE LONG SCRIPT check-mistakes ${five}
      ./test_mistakes ${named} a_late_rank_is_no_mistake form=${form})
  endforeach()
  set(fatal LONG -f -t 10 ${pair})
  mpi_test(tags.missing_${bits} ${fatal} -m "rank 0 called barrier.*rank 1 is in MPI_Finalize"
    ./test_mistakes fatal_missing_call)
  mpi_test(tags.last_${bits} ${fatal} -m "bcast .4 bytes, root 0.*bcast .4 bytes, root 1"
    ./test_mistakes fatal_last_bcast)
  mpi_test(tags.extra_${bits} ${fatal} -m "rank 1 called reduce .*rank 0 made no such call"
    ./test_mistakes fatal_last_reduce)
endforeach()
