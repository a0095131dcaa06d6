# Tests that every collective and every algorithm gives right results, on any communicator.
set(shm -c "only(\"shm\") and all_ours")
set(no_shm -c "never(\"shm\")")
set(few_cases counts roots_and_order at_random most=131072)

mpi_test(node.1 -n 1 ${driven} -c "all(.calls[]; .algorithm == \"local\")"
  ./test_collectives most=16384)
mpi_test(node.2 ${shm} ./test_collectives ${helpable})
mpi_test(node.3 -n 3 ${driven} ${shm} ./test_collectives most=131072)
foreach(ranks 4 5 6 7 8)
  mpi_test(node.${ranks} WIDE -n ${ranks} ${shm} ./test_collectives ${few_cases} long_blocks
    seed=${ranks}00)
endforeach()
mpi_test(node.9 WIDE -n 9 ${shm} ./test_collectives ${few_cases} sizes most=8192)
mpi_test(node.20 WIDE -n 20 ${shm} ./test_collectives counts at_random long_blocks most=16384
  rounds=10)
mpi_test(node.long_sizes LONG -n 3 -t 600 ${driven} ${shm} ./test_collectives sizes long_blocks
  most=8388608)

mpi_test(nodes.2 ${driven} -e CHOIR_NODES=0,1 ${no_shm} ./test_collectives most=131072)
mpi_test(nodes.uneven WIDE -n 5 -e CHOIR_NODES=0,1,1,2,1 ${no_shm} ./test_collectives most=32768)
mpi_test(nodes.round_robin WIDE -n 9 -e CHOIR_NODES=0,1,2 ${no_shm} ./test_collectives ${few_cases})
mpi_test(nodes.wide WIDE -n 19 -e CHOIR_NODES=0,0,0,0,0,0,0,0,0,0,1,1,1,1,1,1,1,1,1 ${no_shm}
  ./test_collectives counts at_random long_blocks most=16384 rounds=10)
mpi_test(nodes.in_parts WIDE -n 4 -e CHOIR_NODES=0,1,0,1 ${no_shm} ./test_collectives at_random
  long_blocks most=5000000 rounds=1)
mpi_test(nodes.switches WIDE -n 7 -e CHOIR_NODES=0,1,2,3,0,1,2 -e CHOIR_TOPOLOGY=tree:2x2 ${no_shm}
  ./test_collectives ${few_cases})

set(forced counts roots_and_order at_random long_blocks rounds=6 most=262144)
mpi_test(algorithms.torus WIDE SCRIPT check-algorithms 7 0,1,2,3,2,0,2 torus:2x2 ${forced})
mpi_test(algorithms.one_node WIDE SCRIPT check-algorithms 3 0 - ${forced})
mpi_test(algorithms.pair SCRIPT check-algorithms 2 0,1 mesh:2 ${forced} forms=1)
mpi_test(algorithms.mesh WIDE LONG SCRIPT check-algorithms 9 0,1,2,3,4,5,6,7,8 mesh:3x3 ${forced}
  datatypes)
mpi_test(algorithms.blocks WIDE LONG SCRIPT check-algorithms 8 0,0,1,1,2,2,3,3 torus:4 most=65536)

mpi_test(communicators.2 ${driven} ./test_communicators)
mpi_test(communicators.node WIDE -n 5 ./test_communicators)
mpi_test(communicators.nodes WIDE -n 6 -e CHOIR_NODES=0,1,2,3,0,1 -e CHOIR_TOPOLOGY=mesh:2x2
  ./test_communicators)
mpi_test(communicators.offload WIDE -n 6 -e CHOIR_NODES=0,1,2 -e CHOIR_ALGORITHM=allreduce=offload
  -c "ran(\"allreduce\"; \"offload\") > 0" ./test_communicators)

mpi_test(reductions.2 ${driven} ./test_reductions)
mpi_test(reductions.few WIDE -n 5 -c "only(\"shm\")" ./test_reductions padded_structs)
mpi_test(reductions.node WIDE -n 10 ./test_reductions)
mpi_test(reductions.nodes WIDE -n 5 -e CHOIR_NODES=0,1,0,2,2 ./test_reductions)
mpi_test(same_bits.node WIDE SCRIPT check-same-bits -n 5)
mpi_test(same_bits.tree WIDE SCRIPT check-same-bits -n 11)
mpi_test(same_bits.nodes WIDE SCRIPT check-same-bits -n 6 -e CHOIR_NODES=0,0,1,2,1,0)

mpi_test(other_units -n 3 ${shm} ./test_large bcast_in_other_units)
mpi_test(huge.node LONG -t 600 ${shm} ./test_large)
mpi_test(huge.nodes LONG -t 600 -e CHOIR_NODES=0,1 ${no_shm} ./test_large)
mpi_test(namespaces WIDE SCRIPT check-namespaces)
mpi_test(namespaces.probe WIDE SCRIPT check-probe 2000 100 0)
mpi_test(namespaces.every_probe WIDE LONG SCRIPT check-probe "0 200 2000 10000" "100 1000 10000" "0 4")
