# choir_common: what bin/choir, the measuring programs and the tests share.
choir_sources(common common reports verify)
add_library(choir_common STATIC ${common})
target_include_directories(choir_common PUBLIC .)
target_link_libraries(choir_common PUBLIC choir_support PRIVATE choir_strict)

# choir_page: HTML pages and plots.
choir_sources(page page)
add_library(choir_page STATIC ${page})
target_include_directories(choir_page PUBLIC .)
target_link_libraries(choir_page PUBLIC choir_common PRIVATE choir_strict)

# bin/choir knows no host, so that installs for several hosts can share it.
choir_sources(commands choir status)
add_executable(choir ${commands})
target_compile_definitions(choir PRIVATE CHOIR_RELEASE="${PROJECT_VERSION}")
target_link_libraries(choir PRIVATE choir_common choir_page choir_strict ${CMAKE_DL_LIBS})

include(measure/measure.cmake)
