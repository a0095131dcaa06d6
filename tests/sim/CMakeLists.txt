# Tests that run under SimGrid.
if(CHOIR_HOST STREQUAL smpi)
  add_test(NAME simulated COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR})
  add_test(NAME simulated.choice COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-choice ${PROJECT_BINARY_DIR})
  add_test(NAME simulated.learning COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-learning ${PROJECT_BINARY_DIR})
  set_tests_properties(simulated simulated.choice simulated.learning PROPERTIES TIMEOUT 300)

  # formulas_test(NAME LABEL ARGUMENT...): check-formulas says what the arguments are.
  function(formulas_test name label)
    add_test(NAME simulated.formulas.${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-formulas ${PROJECT_BINARY_DIR} ${ARGN})
    set_tests_properties(simulated.formulas.${name} PROPERTIES LABELS "${label}" TIMEOUT 1200)
  endfunction()

  formulas_test(quick "" fattree64 12 12 block 16,4096,262144
    barrier bcast allgather gather alltoall alltoallv allreduce reduce)
  set(sizes 16,256,4096,65536,1048576)
  foreach(nodes 2 4 21 64)
    formulas_test(${nodes} long fattree64 ${nodes} ${nodes} block ${sizes})
  endforeach()
  formulas_test(round_robin long fattree64 10 30 rr ${sizes})
  formulas_test(tapered long tapered64 32 32 block ${sizes})
  formulas_test(torus_4x4 long torus444 16 16 block ${sizes})
  formulas_test(torus_4x4x4 long torus444 64 64 block ${sizes})
else()
  # For the linter. The checks compile these with smpicc.
  add_library(deadlock OBJECT deadlock.c slowdown.c)
  target_include_directories(deadlock PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(deadlock MPI::MPI_C choir_strict)
endif()
