/* Implements fixtures.h. */
#include "fixtures.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch[] = "scratch-XXXXXX";

int enter_scratch(void **state)
{
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_scratch(void **state)
{
    (void)state;
    return chdir("..") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *put_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *file_text(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

struct shape plain_shape(enum collective collective, const struct layout *layout, size_t bytes)
{
    bool sized = collective_has_size(collective);
    return (struct shape){.collective = collective,
                          .layout = layout,
                          .bytes = sized ? bytes : 0,
                          .element = collective_reduces(collective) ? sizeof(double) : 1,
                          .commutative = true,
                          .shared = layout->nodes == 1,
                          .may_offload = true};
}
