# cmake -S . -B build -DCMAKE_PREFIX_PATH=CHOIR_PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(choir_examples LANGUAGES C Fortran)

find_package(choir 0.3 REQUIRED)

add_executable(sum_c sum.c)
target_link_libraries(sum_c choir::choir)

add_executable(sum_fortran sum.f90)
target_link_libraries(sum_fortran choir::choir MPI::MPI_Fortran)
