# Tests a long nonblocking call on which the program calls MPI_Test only now and then. Without a
# progress hook, the host or a thread would run such a call.
if(hook)
  mpi_test(rare_tests -t 60 -e CHOIR_NODES=0,1 -e CHOIR_LEARN=0
    -c "counted(\"iallreduce\") == 18 and never(\"host\") and never(\"shm\")" ./test_rare_tests)
endif()
