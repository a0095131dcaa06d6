/* What the tests in this directory share: a scratch directory, small files, and the shape of a
 * plain call. */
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

/* Writes the text to a file, and returns `path`. */
const char *put_file(const char *path, const char *text);

/* Returns up to the first 4 KiB of a file, in a buffer that the next call overwrites. */
const char *file_text(const char *path);

#define assert_says(error, part)                                        \
    do {                                                                \
        if (!strstr((error).text, part))                                \
            fail_msg("\"%s\" does not say \"%s\"", (error).text, part); \
    } while (0)

/* Returns the shape of a commutative call of doubles. It has shared memory if the layout has one
 * node. */
struct shape plain_shape(enum collective collective, const struct layout *layout, size_t bytes);

#endif
