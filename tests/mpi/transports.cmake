# Tests sizes around the limits at which the hosts change their protocol, over each transport that
# they have on one machine. `rendezvous` sets the lowest eager limit that every version accepts.
# Open MPI sends short messages inline even so, and only the mock host of `unbuffered` makes every
# one wait.
set(by_default)
set(by_tcp -e OMPI_MCA_btl=self,tcp -e OMPI_MCA_btl_tcp_if_include=lo)
set(by_rendezvous -e OMPI_MCA_btl_vader_eager_limit=80 -e OMPI_MCA_btl_vader_rndv_eager_limit=80
  -e UCX_RNDV_THRESH=1)
set(by_unbuffered -w "env LD_PRELOAD=./strict_host.so" -e TEST_UNBUFFERED=1)
set(transports default rendezvous)
if(CHOIR_HOST STREQUAL openmpi)
  list(APPEND transports tcp)
endif()
if(TARGET mock_strict_host)
  list(APPEND transports unbuffered)
endif()

set(ours -e CHOIR_NODES=0,1 -e CHOIR_LEARN=0 -c "never(\"host\") and never(\"shm\")")
set(mismatches ./test_eager_limits sizes_that_differ blocks_that_are_too_long)
foreach(transport ${transports})
  set(across ${ours} ${by_${transport}})
  set(most most=65536)
  if(transport STREQUAL default)
    set(most)
  endif()
  mpi_test(eager_limits.${transport} ${driven} ${across} ./test_eager_limits sizes_that_match ${most})
  mpi_test(eager_limits.every_size_${transport} LONG -t 600 ${across} ./test_eager_limits sizes_that_match
    below=100 blocking=1)
  foreach(form 0 1)
    mpi_test(eager_limits.mismatches_${transport}_${form} LONG -t 600 -q ${driven} ${across} ${mismatches}
      form=${form})
  endforeach()
endforeach()

if(TARGET mock_strict_host AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  mpi_test(eager_limits.cut -t 30 ${driven} ${ours} -w "env LD_PRELOAD=./strict_host.so"
    -e TEST_EAGER_LIMIT=12000 ./test_eager_limits cut_into_eager_fragments)
endif()

# A mismatch can take a second to find, so `make test` tries only the host's eager limit and choir's
# fragment.
set(eager 8256)
if(CHOIR_HOST STREQUAL openmpi)
  set(eager 4096)
endif()
foreach(limit ${eager} 2101248)
  mpi_test(eager_limits.mismatches_at_${limit} WAITS -t 60 -q ${driven} ${ours} ${mismatches}
    only=${limit})
endforeach()
