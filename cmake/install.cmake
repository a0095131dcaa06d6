# Installs this build tree's host into a prefix that other hosts may share and that can be moved.
# The parts find each other by relative paths, so the directories are fixed: lib, never lib64.

install(TARGETS choir DESTINATION bin)
install(FILES include/choir.h DESTINATION include)
install(TARGETS choir_library DESTINATION lib)
if(NOT CHOIR_HOST STREQUAL smpi)
  install(TARGETS choir_auto DESTINATION lib)
  install(TARGETS choir_module DESTINATION lib/choir)
endif()
install(TARGETS choir_measure DESTINATION lib/choir)

configure_file(docs/choir.1.in share/choir.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/choir.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/choir)
install(DIRECTORY docs DESTINATION share/doc/choir PATTERN *.in EXCLUDE)

# One text serves as both modules. Without .version, `module load choir` could mean choir/auto.
configure_file(cmake/modulefile.in share/modulefile @ONLY)
file(WRITE ${PROJECT_BINARY_DIR}/share/.version
  "#%Module1.0\nset ModulesVersion ${PROJECT_VERSION}\n")
install(FILES ${PROJECT_BINARY_DIR}/share/.version DESTINATION share/modulefiles/choir)
foreach(name ${PROJECT_VERSION} auto)
  install(FILES ${PROJECT_BINARY_DIR}/share/modulefile DESTINATION share/modulefiles/choir
    RENAME ${name})
endforeach()

if(CHOIR_HOST STREQUAL smpi)
  # Not Requires.private: these are shared libraries, and need none of their own static needs.
  list(JOIN JANSSON_LDFLAGS " " jansson)
  list(JOIN HWLOC_LDFLAGS " " hwloc)
  set(needs "${jansson} ${hwloc} -lm")
  configure_file(cmake/choir-smpi.pc.in share/choir-smpi.pc @ONLY)
else()
  configure_file(cmake/choir-host.pc.in share/choir-${CHOIR_HOST}.pc @ONLY)
endif()
install(FILES ${PROJECT_BINARY_DIR}/share/choir-${CHOIR_HOST}.pc DESTINATION lib/pkgconfig)

# Plain `choir` stands for the first host of this list that the prefix holds, whichever came last.
install(CODE [[
  set(directory "${CMAKE_INSTALL_PREFIX}/lib/pkgconfig")
  foreach(host openmpi mpich abi smpi)
    if(EXISTS "$ENV{DESTDIR}${directory}/choir-${host}.pc")
      file(REMOVE "$ENV{DESTDIR}${directory}/choir.pc")
      file(INSTALL "$ENV{DESTDIR}${directory}/choir-${host}.pc" DESTINATION "${directory}"
        RENAME choir.pc)
      break()
    endif()
  endforeach()
]])

include(CMakePackageConfigHelpers)
write_basic_package_version_file(share/choir-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/choir-config.cmake ${PROJECT_BINARY_DIR}/share/choir-config-version.cmake
  DESTINATION lib/cmake/choir)
