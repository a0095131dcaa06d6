cmake_minimum_required(VERSION 3.20)
file(STRINGS include/choir.h version REGEX "define CHOIR_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(choir VERSION ${version} DESCRIPTION "Faster collectives for MPI programs" LANGUAGES C)

option(CHOIR_TESTS "Build the tests" OFF)
option(CHOIR_WERROR "Treat warnings in the source as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the shape of an installed prefix, so the programs find their parts in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_definitions(_GNU_SOURCE)
# What the hosts' builds share is then the same file from each.
add_compile_options(-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.
  -fdebug-prefix-map=${PROJECT_BINARY_DIR}=.)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
find_package(Threads REQUIRED)
include(cmake/host.cmake)

# Every target made from our source links this privately.
add_library(choir_strict INTERFACE)
target_compile_options(choir_strict INTERFACE -Wall -Wextra -Wconversion -Wshadow
  -Wmissing-prototypes $<$<BOOL:${CHOIR_WERROR}>:-Werror>)

# choir_sources(VARIABLE DIRECTORY...): the C files of those directories.
function(choir_sources variable)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(src)
add_subdirectory(tools)
include(cmake/install.cmake)
include(cmake/package.cmake)
if(CHOIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
