# Tests of choir with other languages and other parts of MPI, with bad input, with GPUs, in long
# jobs, and with allocations and system calls that fail.
set(half -e CHOIR_NODES=0,1)

foreach(binding ${fortran_bindings})
  mpi_test(fortran.${binding} -c "only(\"shm\") and all_ours"
    -c "[counted(\"allreduce\", \"iallreduce\", \"barrier\", \"ibcast\", \"scan\")] == [2, 2, 2, 2, 2]"
    ./fortran_bindings_${binding})
endforeach()
# Debian's mpi4py is built for Debian's Open MPI.
if(mpiexec MATCHES "mpiexec.openmpi$")
  mpi_test(python -n 3 -c "only(\"shm\")"
    -c "[counted(\"allreduce\", \"barrier\", \"iallgather\", \"iallreduce\")] == [3, 3, 3, 6]"
    /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/programs/bindings.py)
endif()

mpi_test(arguments SCRIPT check-arguments)
mpi_test(settings SCRIPT check-settings)
mpi_test(loading SCRIPT check-loading)
mpi_test(auto SCRIPT check-auto)
mpi_test(wrong_build SCRIPT check-wrong-build)
mpi_test(invisible ./test_invisible ${helpable})
mpi_test(invisible.thread ${thread} ${half} ./test_invisible)

mpi_test(company.files ./test_company file_io)
mpi_test(company.windows ./test_company one_sided allocated_memory ${helpable})
mpi_test(company.intercommunicators -n 3 -a intercommunicator ./test_company intercommunicators)
foreach(bare 0 1)
  mpi_test(company.spawn_${bare} WIDE -e OMPI_MCA_btl=self,tcp -e OMPI_MCA_btl_tcp_if_include=lo
    -a intercommunicator -a "unknown communicator" ./test_company spawn bare=${bare})
endforeach()
if(CHOIR_HOST_HAS_SESSIONS)
  mpi_test(company.sessions -r ./sessions)
  mpi_test(company.sessions_and_world -a "unknown communicator"
    -c "ran(\"allreduce\"; \"shm\") == 2" ./sessions with_world)
endif()

mpi_test(single_copy SCRIPT check-single-copy -n 3 -c "only(\"shm\")" ./test_progress
  late_ranks_in_a_bcast forms=1 cores=2)
mpi_test(single_copy_on_trial SCRIPT check-single-copy -c "only(\"shm\")" ./test_collectives
  ways_of_copying only=bcast,allgather,gatherv,alltoallw)
set(no_memory ${faults} ${driven} -m "cannot reserve shared memory"
  -c "never(\"shm\") and because(\"no shared memory\") > 0" ./test_collectives counts at_random)
mpi_test(no_shared_memory.all -e TEST_FAULT_NAME=shmget ${no_memory})
mpi_test(no_shared_memory.one -e TEST_FAULT_NAME=shmctl -e TEST_FAULT_RANK=1 ${no_memory})
mpi_test(killed SCRIPT check-killed)

mpi_test(gpu SCRIPT check-gpu)
mpi_test(gpu.cuda SCRIPT check-cuda)
set(gpu -w "env LD_PRELOAD=./gpu_machine.so TEST_DEVICE=/dev/nvidia0 TEST_HOST_TAKES=cuda")
mpi_test(gpu.node ${gpu} -c "only(\"shm\")" ./test_gpu one_at_a_time in_flight buffers=mapped ${helpable})
mpi_test(gpu.nodes ${gpu} ${driven} -e CHOIR_NODES=0,1 ./test_gpu one_at_a_time in_flight buffers=mapped)
mpi_test(gpu.spare_room ${gpu} -e CHOIR_NODES=0,1 -e CHOIR_ALGORITHM=scatter=binomial
  ./test_gpu spare_room_stays)
mpi_test(gpu.wide WIDE -n 5 ${gpu} ${rotate} -e CHOIR_NODES=0,0,1,1,2
  ./test_gpu one_at_a_time buffers=mapped calls=600)

mpi_test(flat_memory -r ./test_surroundings short_lived_communicators mixed_calls ${helpable})
mpi_test(flat_memory.nodes WIDE ${half} -r ./test_surroundings mixed_calls)
mpi_test(flat_memory.long LONG -t 1800 ${driven} ./test_surroundings mixed_calls calls=10000000)
mpi_test(flat_memory.long_nodes LONG -t 1800 ${driven} ${half} ./test_surroundings mixed_calls
  calls=2000000)

mpi_test(faults WIDE SCRIPT check-faults SITE 1)
# Without a hook, a thread that fails leaves persistent calls to the host. MPICH 4.0.2 and Intel MPI
# get allgather_init wrong on two ranks.
set(safe_forms)
if(NOT hook)
  set(safe_forms forms=2)
endif()
mpi_test(faults.first_rank LONG SCRIPT check-faults SITE 0 ${safe_forms} ${thread})
mpi_test(faults.nodes LONG SCRIPT check-faults SITE 1 -n 3 ${driven} -e CHOIR_NODES=0,0,1
  -e CHOIR_TOPOLOGY=mesh:2)
mpi_test(faults.every_call WIDE LONG SCRIPT check-faults CALL 1)
mpi_test(faults.every_call_nodes WIDE LONG SCRIPT check-faults CALL 1 ${half})
