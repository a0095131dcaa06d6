if(CHOIR_HOST STREQUAL smpi)
  add_test(NAME simulated COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR})
  add_test(NAME simulated.choice COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-choice ${PROJECT_BINARY_DIR})
  set_tests_properties(simulated simulated.choice PROPERTIES TIMEOUT 300)
else()
  # For the linter. The check compiles it with smpicc.
  add_library(deadlock OBJECT deadlock.c)
  target_link_libraries(deadlock MPI::MPI_C choir_strict)
endif()
