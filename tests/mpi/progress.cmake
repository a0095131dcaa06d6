# Requests, progress, late ranks and threads.
set(nodes -e CHOIR_NODES=0,1,2,1)
set(rows host_advances_during_a_collective blocked_rank_forwards blocking_inside_nonblocking
  barrier_holds_everybody idle_costs_nothing)

mpi_test(requests.2 ${driven} ./test_requests)
mpi_test(requests.two_nodes ${driven} -e CHOIR_NODES=0,1 ./test_requests)
mpi_test(requests.node WIDE -n 4 ./test_requests)
mpi_test(requests.nodes WIDE -n 4 ${nodes} ./test_requests)
mpi_test(requests.thread WIDE -n 3 ${thread} -e CHOIR_NODES=0,1,0 ./test_requests)

mpi_test(progress.2 ${driven} ./test_progress ${rows})
mpi_test(progress.node WIDE -n 4 ./test_progress ${rows})
mpi_test(progress.nodes WIDE -n 4 ${nodes} ./test_progress ${rows})
mpi_test(progress.chain -n 3 ${driven} -e CHOIR_ALGORITHM=bcast=chain -e CHOIR_NODES=0,1,2
  -c "ran(\"ibcast\"; \"chain\") > 0" ./test_progress blocked_rank_forwards)
mpi_test(progress.thread ${thread} ./test_progress ${rows} advances_in_the_background)
mpi_test(progress.thread_nodes WIDE -n 4 ${thread} ${nodes} ./test_progress ${rows}
  advances_in_the_background)
mpi_test(progress.oversubscribed -n 5 ./test_progress oversubscribed_ranks_give_way cores=2)
mpi_test(progress.short_persistent -c "only(\"shm\") and because(\"no progress hook\") == 0"
  ./test_progress short_persistent_calls_need_no_driver)
if(NOT hook)
  mpi_test(progress.no_hook -a "no progress hook" ./test_progress ${rows} forms=2)
endif()

set(late ./test_progress late_ranks_in_a_bcast)
foreach(copy 0 1)
  mpi_test(late.single_copy_${copy} -n 3 ${driven} -e CHOIR_SINGLE_COPY=${copy} ${late})
  mpi_test(late.many_single_copy_${copy} WIDE -n 9 -e CHOIR_SINGLE_COPY=${copy} ${late})
endforeach()
mpi_test(late.arrival_chain WIDE -n 6 -e CHOIR_NODES=0,1,2,3,4,5
  -e CHOIR_ALGORITHM=bcast=arrival_chain -c "ran(\"bcast\"; \"arrival_chain\") > 0" ${late})

set(threads ./test_progress threads_at_once threads=1)
mpi_test(threads.2 ${driven} ${threads})
mpi_test(threads.nodes WIDE -n 4 ${nodes} ${threads})
mpi_test(threads.thread WIDE -n 3 ${thread} -e CHOIR_NODES=0,0,1 ${threads})

mpi_test(random.2 ${driven} ./test_random seed=1 steps=10000)
mpi_test(random.two_nodes ${driven} -e CHOIR_NODES=0,1 ./test_random seed=2)
mpi_test(random.node WIDE -n 5 ./test_random seed=3)
mpi_test(random.tree WIDE -n 11 ./test_random seed=4 steps=1000 most=10000)
mpi_test(random.nodes WIDE -n 7 ${nodes} ./test_random seed=5 steps=2000 most=20000)
mpi_test(random.thread WIDE -n 4 ${thread} ${nodes} ./test_random seed=6 steps=2000)
foreach(ranks 3 4 6 9)
  set(long -n ${ranks} -t 600 ./test_random seed=${ranks}0 steps=20000)
  mpi_test(random.long_node_${ranks} WIDE LONG ${long})
  mpi_test(random.long_nodes_${ranks} WIDE LONG ${nodes} ${long})
endforeach()
