# Each directory here that has a CMakeLists.txt is a suite of tests.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# host_tool(VARIABLE NAME): the program that stands beside the host's mpicc, such as mpiexec.mpich.
function(host_tool variable name)
  string(REGEX REPLACE "mpicc(_abi)?([^/]*)$" "${name}\\2" tool ${MPI_C_COMPILER})
  set(${variable} ${tool} PARENT_SCOPE)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
