# The tests that run under MPI. Each test_NAME.c is a program that uses harness/, and each *.cmake
# file here lists launches of such programs.
if(CHOIR_HOST STREQUAL smpi)
  return()
endif()

set(CHOIR_TEST_PREFIX ${PROJECT_BINARY_DIR} CACHE PATH "The choir that the MPI tests run under")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

host_tool(mpiexec mpiexec)
set(CHOIR_TEST_MPIEXEC ${mpiexec} CACHE FILEPATH "The launcher for the MPI tests")

# For the programs that link choir.
set(library choir_library)
if(NOT CHOIR_TEST_PREFIX STREQUAL PROJECT_BINARY_DIR)
  set(library ${CHOIR_TEST_PREFIX}/lib/libchoir-${CHOIR_HOST}.so)
endif()

# Whether the host lets choir advance nonblocking calls without a thread.
include(CheckFunctionExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_function_exists(MPIX_Comm_revoke CHOIR_HOST_HAS_REVOKE)
check_function_exists(MPI_Bcast_init CHOIR_HOST_HAS_PERSISTENT)
check_function_exists(MPI_Session_init CHOIR_HOST_HAS_SESSIONS)
set(hook false)
if(CHOIR_HOST STREQUAL openmpi)
  set(hook true)
endif()

# These run the script of the same name for this tree's host.
file(GLOB scripts CONFIGURE_DEPENDS launch check-*)
foreach(script ${scripts})
  cmake_path(GET script FILENAME name)
  configure_file(script.in ${name} @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
configure_file(on-rank on-rank COPYONLY)

choir_sources(sources harness)
add_library(mpi_harness STATIC ${sources} ${PROJECT_SOURCE_DIR}/src/collective/collective.c)
target_include_directories(mpi_harness PUBLIC . ${PROJECT_SOURCE_DIR}/src
  ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mpi_harness PUBLIC MPI::MPI_C Threads::Threads m ${CMAKE_DL_LIBS}
  choir_strict)
# GCC takes MPICH's MPI_STATUSES_IGNORE for an array of no size.
target_compile_options(mpi_harness PUBLIC $<$<C_COMPILER_ID:GNU>:-Wno-stringop-overflow>)

add_custom_target(mpi_tests)
file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(mpi_${name} ${source})
  set_target_properties(mpi_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(mpi_${name} mpi_harness)
  add_dependencies(mpi_tests mpi_${name})
endforeach()

# The Fortran bindings to test: 1 is mpif.h, 2 is mpi and 3 is mpi_f08. The last two are tested
# where the host's modules fit our gfortran. The MPI-5 ABI has no Fortran.
host_tool(mpifort mpif90)
set(mpifort ${CMAKE_COMMAND} -E env OMPI_FC=gfortran MPICH_FC=gfortran ${mpifort})
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/modules.f90 "use mpi_f08\nend\n")
execute_process(COMMAND ${mpifort} -fsyntax-only ${CMAKE_CURRENT_BINARY_DIR}/modules.f90
  RESULT_VARIABLE modules_fail ERROR_QUIET)
set(fortran_bindings 1 2 3)
if(CHOIR_HOST STREQUAL abi)
  set(fortran_bindings)
elseif(modules_fail OR (MPI_C_COMPILER MATCHES "^/usr/bin/" AND NOT CHOIR_TEST_MPIEXEC MATCHES "^/usr/bin/"))
  set(fortran_bindings 1)
endif()
set(fortran_calls 34)
if(CHOIR_HOST_HAS_PERSISTENT)
  set(fortran_calls 51)
endif()
add_subdirectory(programs)

# mpi_test(NAME [WIDE] [LONG|WAITS] OPTION... ./test_NAME CASE...): one launch; `launch` has the options.
# mpi_test(NAME [WIDE] [LONG|WAITS] SCRIPT check-NAME ARGUMENT...): a script that makes its own launches.
# WIDE tests run on Open MPI alone, since other hosts spin when ranks outnumber cores. LONG ones are
# left out of `make test`. WAITS marks those that spend most of their time waiting for one of
# choir's time limits, and so can run side by side.
function(mpi_test name)
  set(script launch)
  set(labels mpi)
  cmake_parse_arguments(PARSE_ARGV 1 test "WIDE;LONG;WAITS" SCRIPT "")
  if(test_WIDE AND NOT CHOIR_HOST STREQUAL openmpi)
    return()
  endif()
  if(test_SCRIPT)
    set(script ${test_SCRIPT})
  endif()
  if(test_LONG)
    set(labels long)
  endif()
  set(processors 2)
  if(test_WAITS)
    list(APPEND labels waits)
    set(processors 1)
  endif()
  add_test(NAME mpi.${name} COMMAND sh ./${script} ${test_UNPARSED_ARGUMENTS})
  set_tests_properties(mpi.${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77
    PROCESSORS ${processors})
endfunction()

# Options that several lists use. On a host without a progress hook, choir takes every call form
# only with CHOIR_PROGRESS=thread, which `driven` sets there. `helpable` keeps the test instead to
# predefined operations, whose calls on one node the helper thread can run.
set(thread -e CHOIR_PROGRESS=thread)
set(none -e CHOIR_PROGRESS=none)
set(rotate -e CHOIR_LEARN=rotate)
set(driven)
set(helpable)
if(NOT hook)
  # The host would get the other calls, and MPICH 4.0.2 gets some of those wrong.
  set(helpable predefined=1)
  set(driven ${thread})
endif()
set(faults -w "env LD_PRELOAD=./faults.so")

file(GLOB lists CONFIGURE_DEPENDS *.cmake)
foreach(list ${lists})
  include(${list})
endforeach()
