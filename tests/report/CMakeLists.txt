# Tests of the report that a job writes, and of the commands and pages that show it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(write_bench_page write_bench_page.c)
target_link_libraries(write_bench_page choir_page choir_strict)
add_test(NAME report.pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-pages ${PROJECT_BINARY_DIR}
  $<TARGET_FILE:write_bench_page>)
add_test(NAME report.jobs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-jobs ${PROJECT_BINARY_DIR})
set_tests_properties(report.pages report.jobs PROPERTIES LABELS any-host)

if(CHOIR_HOST STREQUAL smpi)
  return()
endif()

add_executable(late_rank late_rank.c)
target_link_libraries(late_rank MPI::MPI_C choir_strict)
host_tool(mpiexec mpiexec)

add_executable(own_records own_records.c ${PROJECT_SOURCE_DIR}/src/shutdown/gather_report.c
  ${PROJECT_SOURCE_DIR}/src/shutdown/clocks.c)
target_link_libraries(own_records choir_host MPI::MPI_C choir_strict)
set_target_properties(own_records PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME report.ending COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-ending ${PROJECT_BINARY_DIR}
  ${mpiexec} $<TARGET_FILE:own_records>)
host_tool(mpifort mpif90)
add_test(NAME report.sites COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-sites ${PROJECT_BINARY_DIR}
  ${mpiexec} ${MPI_C_COMPILER} ${mpifort})
set_tests_properties(report.ending report.sites PROPERTIES PROCESSORS 2)

function(waiting_test kind ranks)
  add_test(NAME report.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-waiting ${kind} ${ranks}
    ${mpiexec} $<TARGET_FILE:choir> $<TARGET_FILE:late_rank>)
  set_tests_properties(report.${kind} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
endfunction()

waiting_test(one-clock 3)
if(CHOIR_HOST STREQUAL openmpi)
  waiting_test(many-clocks 7)
  waiting_test(table 2)
  waiting_test(unwritable 2)
endif()
