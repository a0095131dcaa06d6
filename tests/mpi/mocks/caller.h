/* Tells whether a return address lies in choir's library, for mocks and tests that act only on
 * calls from choir's own code. */
#ifndef CHOIR_TESTS_MOCKS_CALLER_H
#define CHOIR_TESTS_MOCKS_CALLER_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

static inline bool is_choir(void *address)
{
    struct dl_find_object object;
    return _dl_find_object(address, &object) == 0 &&
           strstr(object.dlfo_link_map->l_name, "/libchoir-");
}

#endif
