# Tests of jobs that hang or are ended early.
mpi_test(status SCRIPT check-status)
mpi_test(early_ends SCRIPT check-early-ends)
