# No repeated call allocates. The mock replaces malloc, which a sanitizer does too.
add_library(mock_allocations SHARED mocks/allocations.c)
set_target_properties(mock_allocations PROPERTIES PREFIX "" OUTPUT_NAME allocations
  C_VISIBILITY_PRESET default)
target_link_libraries(mock_allocations PRIVATE choir_strict)
add_dependencies(mpi_test_allocations mock_allocations)
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

set(counted ${driven} -e CHOIR_LEARN=0 -w "env LD_PRELOAD=./allocations.so")
set(on_node ${counted} -c "only(\"shm\")")
set(on_two ${counted} -e CHOIR_NODES=0,1 -c "never(\"shm\")")
set(on_three ${counted} -e CHOIR_NODES=0,0,1,2,0,1 -c "never(\"shm\")")

mpi_test(allocations.node ${on_node} ./test_allocations all_sizes)
mpi_test(allocations.nodes ${on_two} ./test_allocations all_sizes)
mpi_test(allocations.wide_node WIDE -n 20 ${on_node} ./test_allocations short_calls every=4)
mpi_test(allocations.wide_nodes WIDE -n 20 ${on_three} ./test_allocations short_calls every=4)

# Some things happen only once in some hundreds of calls.
foreach(where node two)
  mpi_test(allocations.every_size_${where} LONG -t 600 ${on_${where}} ./test_allocations all_sizes
    every=1)
  mpi_test(allocations.many_calls_${where} LONG -t 600 ${on_${where}} ./test_allocations short_calls
    calls=600)
endforeach()
foreach(where node three)
  mpi_test(allocations.wide_long_${where} WIDE LONG -t 600 -n 20 ${on_${where}} ./test_allocations
    one_size bytes=300000 every=2)
endforeach()
mpi_test(allocations.256 WIDE LONG -t 900 -n 256 ${on_node} ./test_allocations short_calls every=4
  warm_up=2 calls=2)
