# Tests that the host is the floor: choir gives no wrong result, crash or hang that the host would
# not give alone. They cover calls that do not match, habits that MPI forbids and hosts tolerate,
# freed handles, and ranks that block in the host.
set(two -e CHOIR_NODES=0,1)
set(uneven -e CHOIR_NODES=0,1,0,2,1)

set(mistakes ./test_mistakes sizes collectives roots_and_operations)
set(waits two_roots_of_a_bcast blocks_that_never_come own_block_too_long a_late_rank_is_no_mistake)
mpi_test(mistakes.2 WAITS SCRIPT check-mistakes ${mistakes} ${waits})
mpi_test(mistakes.two_nodes WAITS SCRIPT check-mistakes ${two} ${mistakes} ${waits})
mpi_test(mistakes.node WIDE WAITS SCRIPT check-mistakes -n 5 ${mistakes} ${waits} form=1)
mpi_test(mistakes.nodes WIDE WAITS SCRIPT check-mistakes -n 5 ${uneven} ${mistakes} ${waits} form=2)
mpi_test(mistakes.counts WAITS SCRIPT check-mistakes ${two} ./test_mistakes one_block_is_missing)
mpi_test(mistakes.long_block WAITS SCRIPT check-mistakes ${two} ./test_mistakes a_long_block_is_unwanted)
set(each_edge -e CHOIR_ALGORITHM=neighbor_alltoallv=linear)
mpi_test(mistakes.edges WAITS SCRIPT check-mistakes ${two} ${each_edge} ./test_mistakes a_block_on_the_wrong_edge)
mpi_test(mistakes.edges_on_a_node WIDE WAITS SCRIPT check-mistakes -n 3 -e CHOIR_NODES=0,1,0 ${each_edge}
  ./test_mistakes one_edge_of_two_is_empty one_block_is_missing after=3)
# On a slow network these are the algorithms that choir chooses.
set(missing ./test_mistakes blocks_that_never_come one_block_is_missing neighbours_send_nothing)
set(trees gatherv=binomial:radix=2,scatterv=binomial:radix=2)
mpi_test(mistakes.passed_on WIDE WAITS SCRIPT check-mistakes -n 5 ${uneven}
  -e CHOIR_ALGORITHM=alltoallv=bruck:radix=2,${trees} ${missing} a_long_block_is_unwanted)
set(relayed -e CHOIR_ALGORITHM=alltoallv=smp,neighbor_alltoallv=smp,${trees})
mpi_test(mistakes.relayed WIDE WAITS SCRIPT check-mistakes -n 5 -e CHOIR_NODES=0,0,0,1,1 ${relayed} ${missing}
  a_long_block_is_unwanted one_edge_of_two_is_empty)
mpi_test(mistakes.relayed_on_a_node WIDE WAITS SCRIPT check-mistakes -n 5 -e CHOIR_NODES=0,1,1,2,0 ${relayed}
  ${missing})
foreach(form 0 1 2)
  mpi_test(mistakes.tree_${form} WIDE LONG SCRIPT check-mistakes -n 11 ${mistakes} form=${form})
  mpi_test(mistakes.nodes_${form} WIDE LONG SCRIPT check-mistakes -n 11 ${uneven} ${mistakes}
    form=${form})
  mpi_test(mistakes.thread_${form} LONG SCRIPT check-mistakes ${thread} ${two} ${mistakes}
    form=${form})
endforeach()
foreach(nodes 0 1)
  set(fatal WAITS -f -t 10 -e CHOIR_NODES=0,${nodes})
  mpi_test(mistakes.fatal_${nodes} ${fatal} -m "rank 0 called allreduce .8 bytes.* rank 1 .*16 bytes"
    ./test_mistakes fatal_sizes)
  mpi_test(mistakes.missing_${nodes} ${fatal} -m "rank 0 called barrier.*rank 1 is in MPI_Finalize"
    ./test_mistakes fatal_missing_call)
  mpi_test(mistakes.last_${nodes} ${fatal} -m "bcast .4 bytes, root 0.*bcast .4 bytes, root 1"
    ./test_mistakes fatal_last_bcast)
  mpi_test(mistakes.extra_${nodes} ${fatal} -m "rank 1 called reduce .*rank 0 made no such call"
    ./test_mistakes fatal_last_reduce)
  mpi_test(mistakes.long_ago_${nodes} ${fatal} -m "did not match on a communicator .* freed"
    ./test_mistakes fatal_reduce_long_ago)
  mpi_test(mistakes.null_${nodes} ${fatal} -m "rank 0 .* reduce with a null pointer"
    ./test_mistakes fatal_null_result)
endforeach()

mpi_test(mistakes.unchecked_host -f -t 10 -e OMPI_MCA_mpi_param_check=0 -e MPIR_CVAR_ERROR_CHECKING=0
  -q ./test_mistakes fatal_root)

# Without a progress hook the host takes the nonblocking and persistent calls, so choir cannot find
# mistakes in them.
set(taken)
if(NOT hook)
  set(taken forms=1)
endif()
mpi_test(outcomes.2 SCRIPT check-outcomes 1 6 2 ${taken})
mpi_test(outcomes.4 WIDE SCRIPT check-outcomes 7 12 4)
mpi_test(outcomes.long_2 LONG SCRIPT check-outcomes 100 160 2 ${taken})
mpi_test(outcomes.long_5 WIDE LONG SCRIPT check-outcomes 200 260 5)

set(bounds ./test_habits receive_counts_are_upper_bounds)
mpi_test(upper_bounds.node -n 3 -c "only(\"shm\")" ${bounds} one_node=1)
mpi_test(upper_bounds.two_nodes ${two} ${bounds})
mpi_test(upper_bounds.straight WIDE -n 5 ${uneven}
  -e CHOIR_ALGORITHM=gather=linear,gatherv=linear,scatter=linear,scatterv=linear,alltoall=pairwise,alltoallv=pairwise
  ${bounds} one_node=1)
mpi_test(upper_bounds.passed_on WIDE -n 7 ${uneven}
  -e CHOIR_ALGORITHM=gather=binomial,gatherv=binomial:radix=2,scatterv=binomial:radix=2,alltoall=smp,alltoallv=bruck:radix=2
  -c "ran(\"gatherv\"; \"binomial\") > 0 and ran(\"alltoallv\"; \"bruck\") > 0" ${bounds})
mpi_test(run_ahead.two_nodes ${two} ./test_habits senders_run_ahead_of_a_collector)
mpi_test(run_ahead.on_a_node WIDE -n 3 -e CHOIR_NODES=0,0,1 ./test_habits senders_run_ahead_of_a_collector)
mpi_test(own_block -c "only(\"shm\")" ./test_habits only_the_own_block_under_traps)
mpi_test(one_buffer SCRIPT check-one-buffer)

mpi_test(handles ${driven} -a "unknown communicator" -e CHOIR_ALGORITHM=allreduce=ring ${two}
  -c "ran(\"allreduce\"; \"ring\") > 0" ./test_handles datatypes_freed_unseen
  operations_freed_unseen communicators_freed_unseen requests_freed_unseen)
set(used_once ./test_used_once datatypes many_datatypes_at_once operations
  operations_freed_in_flight)
mpi_test(handles.used_once -c "only(\"shm\")" ${used_once})
# Without a report, the host packs short broadcasts.
mpi_test(handles.packed -r ${used_once} an_uncommitted_twin)
mpi_test(handles.packed_across_nodes -r -e CHOIR_NODES=0,1 ${rotate} ${used_once})
mpi_test(handles.errors ${driven} -m "iallreduce .4 bytes.*iallreduce .8 bytes" ./test_handles
  truncated_receive_beside_a_persistent_call failed_call_beside_a_receive)

mpi_test(blocked.node -c "only(\"shm\") and all_ours" ./test_blocking)
mpi_test(blocked.with_thread ${thread} -c "only(\"shm\")" ./test_blocking)
mpi_test(blocked.two_nodes ${driven} ${two} ./test_blocking)
# With a hook the calls stay ours. Without one, all ranks must leave them to the host.
set(no_thread ${faults} -e TEST_FAULT_NAME=pthread_create -e TEST_FAULT_RANK=0 ./test_blocking)
if(hook)
  mpi_test(blocked.no_helper -c "only(\"shm\")" ${no_thread})
else()
  mpi_test(blocked.no_helper -a "no progress hook" -c "ran(\"ibcast\"; \"shm\") == 0" ${no_thread})
  mpi_test(blocked.no_hook ${none} -a "no progress hook" ./test_blocking)
endif()

foreach(binding ${fortran_bindings})
  set(every -c "only(\"shm\") and all_ours and ([.calls[].collective] | unique | length) == ${fortran_calls}"
    ./fortran_collectives_${binding})
  mpi_test(fortran.collectives_${binding} ${every})
  mpi_test(fortran.collectives_nodes_${binding} WIDE -n 3 ${two} ./fortran_collectives_${binding})
  mpi_test(fortran.valgrind_${binding} WIDE LONG SCRIPT check-valgrind ${every})
endforeach()

if(CHOIR_HOST_HAS_SESSIONS)
  mpi_test(company.session_after_finalize SCRIPT check-if-host-can
    -c "ran(\"allreduce\"; \"shm\") == 2" ./sessions after)
endif()
if(CHOIR_HOST_HAS_REVOKE AND CHOIR_HOST STREQUAL openmpi)
  mpi_test(company.revoke -t 20 -e OMPI_MCA_mpi_ft_enable=1 -e PRTE_MCA_enable_recovery=1
    -a "fault tolerance" -c "only(\"host\")" ./revoke)
endif()
mpi_test(company.reordered_graphs WIDE -n 4 -t 60 ./test_surroundings reordered_graphs)
mpi_test(mixed_jobs WAITS SCRIPT check-mixed-jobs)

mpi_test(mistakes.unwanted_block WAITS -f -t 10 -e CHOIR_NODES=0,1 -m "sent a block .* a count of 0"
  ./test_mistakes fatal_unwanted_block)
mpi_test(upper_bounds.two_sizes -c "only(\"shm\")" ./test_habits types_of_two_sizes)
mpi_test(handles.operations WIDE -n 4 -e CHOIR_NODES=0,1,0,1 -e CHOIR_ALGORITHM=allreduce=ring
  -c "ran(\"allreduce\"; \"ring\") > 0" ./test_handles operations_freed_unseen)
