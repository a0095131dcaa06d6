# Tests of what choir measures at start-up, and of races inside a job.
set(tried "[.calls[] | select(.reason == \"on trial\") | .collective] | unique | length")
# Whether other schedules enter a collective's race depends on the network that was measured. The
# host always enters.
set(host_tried "[.calls[] | select(raced_host) | .collective] | unique | length == 10")
set(raced -c "${host_tried}" -c ".races | length > 0" -c "because(\"won a race\") > 0")
if(NOT CHOIR_HOST STREQUAL abi)
  list(APPEND raced -w "env LD_PRELOAD=./strict_host.so" -e TEST_EAGER_LIMIT=64)
endif()
set(kinds every_collective more_kinds_than_are_kept short_lived_communicators)

mpi_test(learning.2 ${driven} -e CHOIR_NODES=0,1 ${raced}
  ./test_learning ${kinds} scatter_with_room_to_spare)
mpi_test(learning.ends -e CHOIR_NODES=0,1 -c "because(\"on trial\") > 0" ./test_learning
  communicators_end)
mpi_test(learning.nodes WIDE -n 5 -e CHOIR_NODES=0,1,2,3,0 ${raced}
  -c "any(.races[]; .ranks == 3)" ./test_learning ${kinds})
# A flat scatter has no challenger.
mpi_test(learning.rotation WIDE -n 5 ${rotate} -e CHOIR_NODES=0,1,2,3,0 -c "${host_tried}"
  -c "${tried} == 16" -c "[.calls[] | select(.collective == \"bcast\" and .reason == \"won a race\")
    | .algorithm] | unique | length >= 5" ./test_learning every_collective calls=260)
mpi_test(learning.node WIDE -n 3 -c "${tried} == 7" ./test_learning every_collective cores=2
  amount=4000 calls=1800 apart=1)
mpi_test(learning.node_scatter ${rotate} -c "never(\"host\")" ./test_learning
  scatter_with_room_to_spare)
if(NOT CHOIR_HOST STREQUAL abi AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  # By the mock's clock, long messages all take as long, so they tell nothing of the bandwidth.
  mpi_test(learning.unknown_bandwidth -e CHOIR_NODES=0,1 -e TEST_EAGER_LIMIT=64
    -w "env LD_PRELOAD=./strict_host.so" -c ".network.latency > 0 and .network.bandwidth == 0"
    ./test_probe sums_of_many_sizes)
endif()
mpi_test(learning.disagreement -f -t 10 -e CHOIR_NODES=0,1
  -w "./on-rank 1 LD_PRELOAD=./wrong_ldexp.so"
  -m "allreduce .* rank 0 ran .* and rank 1 ran .*; this is choir's fault" ./test_probe
  sums_of_many_sizes)
foreach(nodes 0 1)
  mpi_test(learning.idup_${nodes} ${rotate} -e CHOIR_NODES=0,${nodes}
    -c "ran(\"bcast\"; \"host\") == 0" ./test_learning beside_a_duplication)
  mpi_test(learning.unusual_${nodes} ${rotate} -e CHOIR_NODES=0,${nodes} -c "never(\"host\")"
    ./test_learning unusual_calls a_derived_type_now_and_then)
  mpi_test(learning.another_size_${nodes} ${rotate} -e CHOIR_NODES=0,${nodes}
    -c "[.calls[] | select(.algorithm == \"host\") | [.reason, .mean_bytes]] | sort ==
      [[\"on trial\", 128], [\"won a race\", 128]]" ./test_learning another_size)
endforeach()
mpi_test(learning.threads WIDE -n 3 -e CHOIR_NODES=0,1,2 -c "because(\"on trial\") > 0"
  ./test_learning threads threads=1)
mpi_test(learning.off -e CHOIR_LEARN=0 -e CHOIR_NODES=0,1 ${driven}
  -c ".races == null and .network == null and never(\"host\")" ./test_learning every_collective calls=40)
mpi_test(learning.forced -e CHOIR_NODES=0,1 -e CHOIR_ALGORITHM=allreduce=ring,reduce=chain
  -c "all(.calls[]; .reason == \"forced\")" ./test_learning same_bits)
mpi_test(learning.files WIDE SCRIPT check-learning)
mpi_test(learning.random WIDE -n 5 -e CHOIR_NODES=0,1,2,1 -c "because(\"on trial\") > 0"
  ./test_random seed=7 steps=3000 most=2000)
mpi_test(learning.mistakes WAITS SCRIPT check-mistakes -e CHOIR_NODES=0,1 ./test_mistakes sizes
  collectives)

set(sharp -w "env LD_PRELOAD=./libsharp_coll.so")
set(sums ./test_probe sums_and_others)
set(not_offloaded -c "never(\"offload\")")
mpi_test(network_sums ${sharp} -e CHOIR_NODES=0,1
  -c "ran(\"allreduce\"; \"offload\"; \"sums in the network\") == 2 * 2" ${sums})
mpi_test(network_sums.leaders WIDE -n 5 ${sharp} -e CHOIR_NODES=0,1,2,1,0
  -c "ran(\"allreduce\"; \"offload\") == 5 * (2 + 3)" ${sums} short_sums)
mpi_test(network_sums.one_node ${sharp} -c "only(\"shm\")" ${sums})
mpi_test(network_sums.one_rank_has_it -w "./on-rank 1 LD_PRELOAD=./libsharp_coll.so"
  -e CHOIR_NODES=0,1 ${not_offloaded} ${sums})
mpi_test(network_sums.exact ${sharp} -e CHOIR_NODES=0,1 -e CHOIR_REPRODUCIBLE=1 ${not_offloaded} ${sums})
mpi_test(network_sums.idup ${sharp} -e CHOIR_NODES=0,1 ${not_offloaded} ./test_probe
  sums_beside_a_duplication)
