# Each test_NAME.c is a cmocka program that needs no launcher. The label marks the tests that are
# the same for every host.
file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} choir_common PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS any-host TIMEOUT 900)
endforeach()

add_test(NAME test_algorithms.wide COMMAND test_algorithms wide)
set_tests_properties(test_algorithms.wide PROPERTIES LABELS "any-host;long" TIMEOUT 900)

# The one part of the engine that needs no MPI.
target_sources(test_scratch PRIVATE ${PROJECT_SOURCE_DIR}/src/engine/scratch.c)
