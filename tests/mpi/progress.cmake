# Tests of requests, progress, the helper thread, sleeping, late ranks, threads and random programs.
set(nodes -e CHOIR_NODES=0,1,2,1)
set(rows host_advances_during_a_collective blocked_rank_forwards blocking_inside_nonblocking
  barrier_holds_everybody idle_costs_nothing)

mpi_test(requests.2 -c all_ours ./test_requests every_completion starting_never_waits
  thousands_in_flight persistent_in_any_order objects_freed_meanwhile buffers_are_read_at_each_start
  ${helpable})
mpi_test(requests.few_channels ${driven} ./test_requests more_persistent_than_channels
  objects_freed_meanwhile)
mpi_test(requests.two_nodes ${driven} -e CHOIR_NODES=0,1 ./test_requests)
mpi_test(requests.node WIDE -n 4 ./test_requests)
mpi_test(requests.nodes WIDE -n 4 ${nodes} ./test_requests)
mpi_test(requests.thread WIDE -n 3 ${thread} -e CHOIR_NODES=0,1,0 ./test_requests)

mpi_test(progress.2 -c all_ours ./test_progress ${rows})
mpi_test(progress.node WIDE -n 4 ./test_progress ${rows})
mpi_test(progress.nodes WIDE -n 4 ${nodes} ./test_progress ${rows})
mpi_test(progress.chain -n 3 ${driven} -e CHOIR_ALGORITHM=bcast=chain -e CHOIR_NODES=0,1,2
  -c "ran(\"ibcast\"; \"chain\") > 0" ./test_progress blocked_rank_forwards)
mpi_test(progress.thread ${thread} ./test_progress ${rows})
mpi_test(progress.thread_nodes WIDE -n 4 ${thread} ${nodes} ./test_progress ${rows}
  advances_in_the_background)
mpi_test(progress.oversubscribed -n 5 ./test_progress oversubscribed_ranks_give_way cores=2)
mpi_test(progress.short_persistent ${none} -c "only(\"shm\") and because(\"no progress hook\") == 0"
  ./test_progress short_persistent_calls_need_no_driver)
if(NOT hook)
  mpi_test(progress.no_hook ${none} -a "no progress hook" ./test_progress ${rows} forms=2)
endif()

set(helped -c "only(\"shm\") and all_ours")
set(helper ./test_helper predefined=1)
set(absences ${helper} any_call_goes_on_without_a_rank more_calls_than_chunks)
mpi_test(helper.2 ${helped} ${helper})
mpi_test(helper.relayed -e CHOIR_SINGLE_COPY=0 ${helped} ${absences} rounds=1)
mpi_test(helper.relayed_for_two -n 3 -t 30 -e CHOIR_SINGLE_COPY=0 ${helped} ./test_helper
  an_absent_reader_holds_up_no_other_team)
mpi_test(helper.one_core ${helped} ${absences} rounds=1 cores=1)
mpi_test(helper.exact -e CHOIR_REPRODUCIBLE=1 ${helped} -c "because(\"exact sum\") > 0" ${absences} rounds=1)
mpi_test(helper.among_threads ${helped} ${helper} threads=1)
mpi_test(helper.as_thread ${thread} ${helped} ${helper})
mpi_test(helper.node WIDE -n 4 ${helped} ${helper})
mpi_test(helper.tree WIDE -n 10 ${helped} ${absences} rounds=1 most=100000)
mpi_test(helper.none ${none} ./test_helper helpers_are_as_many_as_asked helpers=0)
mpi_test(helper.mismatch WAITS -r -m "ibcast.*iallreduce|iallreduce.*ibcast" ./test_helper
  a_mismatch_waits_for_the_program mistake=1)

mpi_test(sleep.node ./test_sleep)
mpi_test(sleep.two_nodes ${driven} -e CHOIR_NODES=0,1 ./test_sleep long_waits_sleep
  steady_traffic_keeps_a_rank_awake)
mpi_test(sleep.nodes WIDE -n 4 ${nodes} ./test_sleep long_waits_sleep)
mpi_test(sleep.in_threads ./test_sleep long_waits_sleep threads=1)
mpi_test(sleep.never -e CHOIR_WAIT=spin ./test_sleep long_waits_sleep sleeps=0)

set(late ./test_progress late_ranks_in_a_bcast)
foreach(copy 0 1)
  mpi_test(late.single_copy_${copy} -n 3 -e CHOIR_SINGLE_COPY=${copy} ${late})
  mpi_test(late.many_single_copy_${copy} WIDE -n 9 -e CHOIR_SINGLE_COPY=${copy} ${late})
endforeach()
mpi_test(late.arrival_chain WIDE -n 6 -e CHOIR_NODES=0,1,2,3,4,5
  -e CHOIR_ALGORITHM=bcast=arrival_chain -c "ran(\"bcast\"; \"arrival_chain\") > 0" ${late})

foreach(split 0 1)
  mpi_test(late.root_${split} -n 3 -e CHOIR_NODES=0,${split},0 ./test_late nobody_waits_for_one_who_asked)
endforeach()
mpi_test(late.for_ages WIDE -n 10 -t 20 ./test_late askers_do_not_hold_a_rank)

set(threads ./test_progress threads_at_once threads=1)
mpi_test(threads.2 -c all_ours ${threads} ${helpable})
mpi_test(threads.nodes WIDE -n 4 ${nodes} ${threads})
mpi_test(threads.thread WIDE -n 3 ${thread} -e CHOIR_NODES=0,0,1 ${threads})

mpi_test(random.2 -c all_ours ./test_random seed=1 steps=10000 ${helpable})
mpi_test(random.two_nodes ${driven} -e CHOIR_NODES=0,1 ./test_random seed=2)
mpi_test(random.node WIDE -n 5 ./test_random seed=3)
mpi_test(random.tree WIDE -n 11 ./test_random seed=4 steps=1000 most=10000)
mpi_test(random.nodes WIDE -n 7 ${nodes} ./test_random seed=5 steps=2000 most=20000)
mpi_test(random.thread WIDE -n 4 ${thread} ${nodes} ./test_random seed=6 steps=2000)

# Random programs again, with races that begin at once and recur often, so that a short test meets
# all that a long job would.
set(rotating ${rotate} -c ".calls | any(raced_host and .reason == \"won a race\")")
mpi_test(random.rotating_2 ${driven} ${rotating} ./test_random seed=11 steps=6000 most=5000)
mpi_test(random.rotating_two_nodes ${driven} ${rotating} -e CHOIR_NODES=0,1 ./test_random seed=12
  steps=6000 most=5000 naps=1)
mpi_test(random.rotating_node WIDE -n 4 ${rotating} ./test_random seed=13 most=5000 naps=1)
mpi_test(random.rotating_nodes WIDE -n 7 ${rotating} ${nodes} ./test_random seed=14 steps=4000
  most=5000 naps=1)
# One node has a tree of caches, and the other has not. There are also enough ranks for a race's
# times to be reduced along a tree.
mpi_test(random.rotating_uneven WIDE -n 18 ${rotating} -e CHOIR_NODES=0,0,0,0,0,0,0,0,0,1
  ./test_random seed=15 steps=1500 most=500)
if(NOT hook)
  # The host would get the other forms, and MPICH 4.0.2 gets some of those wrong.
  mpi_test(random.rotating_no_hook ${rotating} -e CHOIR_NODES=0,1 ./test_random seed=16 forms=1
    most=5000)
  mpi_test(random.uneven_no_hook LONG -n 10 -t 600 -e CHOIR_NODES=0,0,0,0,0,0,0,0,0,1 ./test_learning
    persistent_call_among_many_kinds)
endif()

foreach(ranks 3 4 6 9)
  set(long -n ${ranks} -t 600 ./test_random seed=${ranks}0 steps=20000)
  mpi_test(random.long_node_${ranks} WIDE LONG ${long})
  mpi_test(random.long_nodes_${ranks} WIDE LONG ${nodes} ${long})
  mpi_test(random.long_rotating_${ranks} WIDE LONG ${rotating} ${nodes} ${long} naps=3)
endforeach()
