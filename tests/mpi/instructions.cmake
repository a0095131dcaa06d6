# Tests that count choir's own instructions in a repeated short call. The file `optimised` tells
# check-instructions that this build's counts are meaningful.
set(marker ${CMAKE_CURRENT_BINARY_DIR}/optimised)
if(CMAKE_BUILD_TYPE MATCHES "^(Release|RelWithDebInfo)$" AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  file(TOUCH ${marker})
else()
  file(REMOVE ${marker})
endif()

foreach(scenario nodes host disabled)
  mpi_test(instructions.${scenario} SCRIPT check-instructions ${scenario})
endforeach()
foreach(scenario race node)
  mpi_test(instructions.${scenario} LONG SCRIPT check-instructions ${scenario})
endforeach()
