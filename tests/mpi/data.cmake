# Tests of the datatype cursor, and of how much memory calls take.
set(flattening flatten.c probe.c contents.c)
list(TRANSFORM flattening PREPEND ${PROJECT_SOURCE_DIR}/src/datatype/)
target_sources(mpi_test_cursor PRIVATE ${flattening})
target_link_libraries(mpi_test_cursor choir_host)

mpi_test(cursor -n 1 -r ./test_cursor)
mpi_test(cursor.long LONG -n 1 -r -t 900 ./test_cursor seed=100000 types=100000)

set(kinds "[.calls[] | select(.collective == \"allreduce\") | [.layout, .operation]] | sort")
mpi_test(flat_memory.long_calls -c "only(\"shm\")"
  -c "${kinds} == [[null, \"user\"], [\"strided\", \"user\"]]"
  ./test_economy long_calls_take_little_memory)
mpi_test(flat_memory.long_calls_nodes -e CHOIR_NODES=0,1 -c "because(\"on trial\") > 0"
  ./test_economy long_calls_take_little_memory laps=10)
mpi_test(flat_memory.in_place -e CHOIR_NODES=0,1 ./test_economy calls_in_place_take_no_copy)
mpi_test(flat_memory.long_reduce -e CHOIR_NODES=0,1 ./test_economy a_long_reduce_gives_its_memory_back)

foreach(ranks 2 5)
  mpi_test(thousandth.${ranks} WIDE -n ${ranks} -c "ran(\"scan\"; \"shm\") == counted(\"scan\")"
    ./test_economy the_thousandth_communicator_gets_shared_memory)
endforeach()
