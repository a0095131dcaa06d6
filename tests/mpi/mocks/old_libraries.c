/* Imitates libraries that a program may bring along: another hwloc, and json-c, which shares names
 * with jansson. Their functions take other structs than those that choir was built with, so a call
 * from choir's support module aborts. The host's own calls are passed on. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOT_FOR_CHOIR(name)                                                  \
    long name(long first, long second);                                      \
    long name(long first, long second)                                       \
    {                                                                        \
        Dl_info caller;                                                      \
        if (dladdr(__builtin_return_address(0), &caller) &&                  \
            strstr(caller.dli_fname, "/choir/support")) {                    \
            fputs("FAILED: choir called the program's " #name "\n", stderr); \
            abort();                                                         \
        }                                                                    \
        return ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))(first, second); \
    }

NOT_FOR_CHOIR(hwloc_topology_init)
NOT_FOR_CHOIR(json_dumps)
