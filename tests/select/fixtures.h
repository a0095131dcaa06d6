/* What the tests of choosing and of files share. */
#ifndef CHOIR_TESTS_SELECT_FIXTURES_H
#define CHOIR_TESTS_SELECT_FIXTURES_H

#include "base/arithmetic.h"
#include "select/select.h"
#include "topology/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* A group's setup and teardown: the tests run in a directory of their own. */
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Returns `path`. */
const char *put_file(const char *path, const char *text);

/* The start of a file, valid until the next call. */
const char *file_text(const char *path);

#define assert_says(error, part)                                        \
    do {                                                                \
        if (!strstr((error).text, part))                                \
            fail_msg("\"%s\" does not say \"%s\"", (error).text, part); \
    } while (0)

/* A commutative call of doubles, with shared memory if on one node. */
struct shape plain_shape(enum collective collective, const struct layout *layout, size_t bytes);

#endif
