# choir_core: everything that needs neither MPI nor another library.
choir_sources(core base os text collective topology pack schedule patterns algorithms
  hierarchy select race settings report recording)
list(APPEND core loading/exports.c loading/mpi_library.c)
add_library(choir_core STATIC ${core})
target_include_directories(choir_core PUBLIC .)
target_link_libraries(choir_core PUBLIC m Threads::Threads PRIVATE choir_strict)
include(kernels/kernels.cmake)
# The loader runs these before a sanitizer's runtime has started.
set_source_files_properties(loading/exports.c loading/early_binding.c PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=all)

# choir_symbols: what needs elfutils. Of the C++ runtime it takes only the demangler.
add_library(choir_symbols STATIC support/symbols.c)
target_link_libraries(choir_symbols PUBLIC choir_core PkgConfig::LIBDW supc++ PRIVATE choir_strict)

# choir_support: what needs that, jansson or hwloc. See support/support.h.
choir_sources(support files)
add_library(choir_support STATIC ${support} support/locality.c support/support.c)
target_link_libraries(choir_support PUBLIC choir_core choir_symbols PkgConfig::JANSSON
  PkgConfig::HWLOC PRIVATE choir_strict)

# choir_host: the table of the host's functions.
choir_sources(host host)
if(NOT CHOIR_HOST STREQUAL smpi)
  list(FILTER host EXCLUDE REGEX "/simgrid\\.c$")
endif()
add_library(choir_host STATIC ${host})
target_link_libraries(choir_host PUBLIC choir_core choir_mpi_headers ${CMAKE_DL_LIBS}
  PRIVATE choir_strict)

include(library.cmake)
