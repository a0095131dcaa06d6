# fuzz.sh builds the fuzzers itself, with clang. This keeps their source under our warnings.
choir_sources(sources .)
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets choir_common choir_strict)

# A core built with another compiler's sanitizers would not link.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  add_test(NAME fuzz COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh $<TARGET_FILE:choir_core>
    ${CMAKE_CURRENT_BINARY_DIR}/work -seed=1 -runs=20000)
  set_tests_properties(fuzz PROPERTIES LABELS any-host TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()
