# Tests of the commands run, bench and tune. Nothing here depends on how long a real call takes.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# tools_test(NAME LABEL ARGUMENT...): runs NAME.sh with the build tree and those arguments.
function(tools_test name label)
  add_test(NAME tools.${name}
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(tools.${name} PROPERTIES LABELS ${label} TIMEOUT 600 PROCESSORS 2)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} choir_common PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS any-host)
endforeach()

tools_test(usage any-host)
tools_test(run any-host ${CMAKE_C_COMPILER})

if(CHOIR_HOST STREQUAL smpi)
  tools_test(simulated tools)
else()
  add_library(spoiler MODULE spoiler.c)
  target_link_libraries(spoiler choir_mpi_headers choir_strict ${CMAKE_DL_LIBS})
  host_tool(mpiexec mpiexec)
  tools_test(bench tools ${mpiexec} $<TARGET_FILE:spoiler>)
  tools_test(tune tools ${mpiexec})
endif()
