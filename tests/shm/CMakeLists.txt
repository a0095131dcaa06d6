# The shared-memory path with all ranks in one process: at rank counts that no launcher here could start,
# and as threads, which is how ThreadSanitizer can see it.
add_executable(test_shm test_shm.c fake_node.c)
add_executable(test_shm_threads test_shm_threads.c fake_node.c)
add_executable(test_copying test_copying.c fake_node.c)
add_executable(test_mapping test_mapping.c)
foreach(name test_shm test_shm_threads test_copying test_mapping)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} choir_shm PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS any-host TIMEOUT 300)
endforeach()
