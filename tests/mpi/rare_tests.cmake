# A long call that is tested only now and then. Without a hook, it is the host's or a thread's.
if(hook)
  mpi_test(rare_tests -t 60 -e CHOIR_NODES=0,1 -e CHOIR_LEARN=0
    -c "counted(\"iallreduce\") == 18 and never(\"host\") and never(\"shm\")" ./test_rare_tests)
endif()
