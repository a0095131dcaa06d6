set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(write_bench_page write_bench_page.c)
target_link_libraries(write_bench_page choir_page choir_strict)
add_test(NAME report.pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-pages ${PROJECT_BINARY_DIR}
  $<TARGET_FILE:write_bench_page>)
set_tests_properties(report.pages PROPERTIES LABELS any-host)

if(CHOIR_HOST STREQUAL smpi)
  return()
endif()

add_executable(late_rank late_rank.c)
target_link_libraries(late_rank MPI::MPI_C choir_strict)
host_tool(mpiexec mpiexec)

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
