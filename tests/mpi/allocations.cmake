# Tests that choir allocates nothing for a call that is repeated. The mock replaces malloc, which a
# sanitizer does too, so builds with one leave these tests out.
add_library(mock_allocations SHARED mocks/allocations.c)
set_target_properties(mock_allocations PROPERTIES PREFIX "" OUTPUT_NAME allocations
  C_VISIBILITY_PRESET default)
target_link_libraries(mock_allocations PRIVATE choir_strict)
add_dependencies(mpi_test_allocations mock_allocations)
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

set(counted ${driven} -e CHOIR_LEARN=0 -w "env LD_PRELOAD=./allocations.so")
set(on_node ${counted})
set(on_two ${counted} -e CHOIR_NODES=0,1)
set(on_three ${counted} -e CHOIR_NODES=0,0,1,2,0,1)

mpi_test(allocations.node -r ${on_node} ./test_allocations all_sizes)
mpi_test(allocations.nodes -r ${on_two} ./test_allocations all_sizes)
mpi_test(allocations.wide_node WIDE -r -n 20 ${on_node} ./test_allocations short_calls every=4)
mpi_test(allocations.wide_nodes WIDE -r -n 20 ${on_three} ./test_allocations short_calls every=4)

# The launches above have no report, since its samples grow with the calls. These launches have one,
# to show that choir runs those calls.
set(once warm_up=0 calls=1 counts=0)
mpi_test(allocations.node_paths ${on_node} -c "only(\"shm\")" ./test_allocations all_sizes ${once})
mpi_test(allocations.nodes_paths ${on_two} -c "never(\"shm\")" ./test_allocations all_sizes ${once})
mpi_test(allocations.wide_node_paths WIDE -n 20 ${on_node} -c "only(\"shm\")" ./test_allocations
  short_calls every=4 ${once})
mpi_test(allocations.wide_nodes_paths WIDE -n 20 ${on_three} -c "never(\"shm\")" ./test_allocations
  short_calls every=4 ${once})

# Some things happen only once in some hundreds of calls.
foreach(where node two)
  mpi_test(allocations.every_size_${where} LONG -r -t 600 ${on_${where}} ./test_allocations
    all_sizes every=1)
  mpi_test(allocations.many_calls_${where} LONG -r -t 600 ${on_${where}} ./test_allocations
    short_calls calls=600 packed_warm_up=260)
endforeach()
set(wide_long ./test_allocations one_size bytes=300000 every=2)
mpi_test(allocations.wide_long_node WIDE LONG -r -t 600 -n 20 ${on_node} ${wide_long})
# How many long scattered messages are in flight at once rests on timing, so any call may need one
# staging buffer more than those before it.
mpi_test(allocations.wide_long_three WIDE LONG -r -t 600 -n 20 ${on_three} ${wide_long} derived=0)
# With so many ranks to a core a call can take seconds. A rank that has waited for one second asks
# its peers where they are, and allocates for that.
mpi_test(allocations.256 WIDE LONG -r -t 900 -n 256 ${on_node} -e TEST_SLOW_CLOCK=1 ./test_allocations
  short_calls every=4 warm_up=2 calls=2)
