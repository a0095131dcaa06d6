# choir_measure: lib/choir/measure-HOST, the MPI program behind `choir bench` and `choir tune`.
choir_sources(measure measure)
if(CHOIR_HOST STREQUAL smpi)
  # A program for SimGrid is a shared object. Its references to MPI functions are weak and would
  # pull nothing out of an archive, so the whole of choir is linked in.
  find_library(SIMGRID_LIBRARY simgrid REQUIRED)
  add_library(choir_measure MODULE ${measure})
  target_link_libraries(choir_measure PRIVATE -Wl,--whole-archive $<TARGET_FILE:choir_library>
    -Wl,--no-whole-archive choir_library ${SIMGRID_LIBRARY})
  target_link_options(choir_measure PRIVATE -Wl,-z,defs -Wl,-Bsymbolic)
else()
  add_executable(choir_measure ${measure})
  target_link_libraries(choir_measure PRIVATE choir_library)
  # A needless dependency on hwloc would load it ahead of the newer one that a host may bring.
  target_link_options(choir_measure PRIVATE -Wl,--as-needed)
endif()
target_link_libraries(choir_measure PRIVATE choir_common choir_page choir_host choir_strict)
set_target_properties(choir_measure PROPERTIES
  OUTPUT_NAME measure-${CHOIR_HOST} PREFIX "" SUFFIX ""
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/choir
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/choir
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)
