# `make check-release` does the same for the archive, the package and a clone.
add_test(NAME release.manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-manual $<TARGET_FILE:choir>
  ${PROJECT_BINARY_DIR}/share/choir.1)
add_test(NAME release.recipes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-recipes ${PROJECT_VERSION})
set_tests_properties(release.manual release.recipes PROPERTIES LABELS any-host)

if(CHOIR_HOST STREQUAL smpi)
  add_test(NAME release.smpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-smpi ${PROJECT_BINARY_DIR})
  return()
endif()

# The scripts build this with mpicc, as a user would. Here it meets our warnings and the linter.
add_library(release_job OBJECT job.c)
target_link_libraries(release_job MPI::MPI_C choir_strict)

host_tool(mpiexec mpiexec)
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME release.install
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME release.prefix
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-prefix ${prefix} ${MPI_C_COMPILER} ${mpiexec})
add_test(NAME release.module COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-module ${PROJECT_BINARY_DIR}
  ${MPI_C_COMPILER} ${mpiexec})
add_test(NAME release.site COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-site ${PROJECT_BINARY_DIR}
  ${MPI_C_COMPILER} ${mpiexec})
set_tests_properties(release.module release.site PROPERTIES PROCESSORS 2)
set_tests_properties(release.install PROPERTIES FIXTURES_SETUP prefix)
set_tests_properties(release.prefix PROPERTIES FIXTURES_REQUIRED prefix PROCESSORS 2)
