# choir_shm: the shared-memory path, which needs no MPI.
choir_sources(shm shm)
add_library(choir_shm OBJECT ${shm})
target_link_libraries(choir_shm PUBLIC choir_core PRIVATE choir_strict)

# choir_library: what a program loads.
choir_sources(library datatype engine communicator progress learning diagnosis plan call mpi
  startup shutdown)
if(CHOIR_HOST STREQUAL smpi)
  # One archive with everything, since a simulated program loads nothing at run time.
  add_library(choir_library STATIC ${library} $<TARGET_OBJECTS:choir_core>
    $<TARGET_OBJECTS:choir_support> $<TARGET_OBJECTS:choir_host>)
  target_link_libraries(choir_library PUBLIC PkgConfig::JANSSON PkgConfig::HWLOC m)
  set_target_properties(choir_library PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # As one object with its inner names made local, so that they cannot clash with a program's.
  add_custom_command(TARGET choir_library POST_BUILD
    COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:choir_library> -o choir.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden choir.o
    COMMAND ${CMAKE_COMMAND} -E rm $<TARGET_FILE:choir_library>
    COMMAND ${CMAKE_AR} rcs $<TARGET_FILE:choir_library> choir.o)
else()
  # choir_preloaded: what a library with MPI's names needs. Our own calls to those must stay ours, and
  # nothing may be left for libmpi to define. The last line is for loading/early_binding.c.
  add_library(choir_preloaded OBJECT loading/early_binding.c)
  target_link_libraries(choir_preloaded PUBLIC choir_core ${CMAKE_DL_LIBS} PRIVATE choir_strict)
  target_link_options(choir_preloaded INTERFACE -Wl,-Bsymbolic-functions -Wl,--no-undefined
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loading/entry_points.map
    -Wl,-z,separate-code,--hash-style=both)

  add_library(choir_library SHARED ${library})
  target_link_libraries(choir_library PRIVATE choir_preloaded)
  # The unwinder, without choosing the program's libgcc_s for it.
  target_link_options(choir_library PRIVATE -static-libgcc)

  add_library(choir_auto SHARED loading/auto.c)
  target_link_libraries(choir_auto PRIVATE choir_preloaded choir_strict)
  target_link_options(choir_auto PRIVATE -Wl,--as-needed,-z,now)
  set_target_properties(choir_auto PROPERTIES OUTPUT_NAME choir-auto)

  add_library(choir_module MODULE support/support.c)
  target_link_libraries(choir_module PRIVATE choir_support choir_strict)
  set_target_properties(choir_module PROPERTIES PREFIX "" OUTPUT_NAME support
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/choir)
  add_dependencies(choir_library choir_module choir_auto)
endif()
target_link_libraries(choir_library PRIVATE choir_shm choir_host choir_strict)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # GCC's generic tuning clears a small struct with `rep stos`, whose start-up is a tenth of a short
  # call. This one uses plain stores, and changes nothing about where the library runs.
  target_compile_options(choir_library PRIVATE -mtune=skylake)
endif()
set_target_properties(choir_library PROPERTIES OUTPUT_NAME choir-${CHOIR_HOST})
