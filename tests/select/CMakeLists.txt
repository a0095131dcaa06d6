# Tests of settings, files, races and the choice of an algorithm. None of them needs a launcher.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(select_fixtures STATIC fixtures.c)
target_link_libraries(select_fixtures PUBLIC choir_common PkgConfig::CMOCKA choir_strict)

set(names test_choice test_costs test_file test_orders test_race test_scale test_settings
  test_switches test_topology_file test_tuning_file)
foreach(name ${names})
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} select_fixtures)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_test(NAME explain COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/explain.sh $<TARGET_FILE:choir>)
set_tests_properties(${names} explain PROPERTIES LABELS any-host TIMEOUT 300)
