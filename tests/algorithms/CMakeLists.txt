# Tests of the commands that list and verify algorithms, and of builders that run out of memory.
add_test(NAME algorithm_commands
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands.sh $<TARGET_FILE:choir> ${PROJECT_SOURCE_DIR}/docs)
set_tests_properties(algorithm_commands PROPERTIES LABELS any-host TIMEOUT 120)

add_executable(test_no_memory test_no_memory.c)
set_target_properties(test_no_memory PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_no_memory choir_common PkgConfig::CMOCKA)
target_link_options(test_no_memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
add_test(NAME builders_without_memory COMMAND test_no_memory)
set_tests_properties(builders_without_memory PROPERTIES LABELS any-host TIMEOUT 120)
