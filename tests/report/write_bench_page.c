/* write_bench_page RESULTS PAGE
 * Writes the page of `choir bench --html` from a file of results, so that check-pages needs no
 * job. */
#include "page/bench_page.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    struct error_message error = {"cannot read the results"};
    json_t *results = argc == 3 ? json_load_file(argv[1], 0, NULL) : NULL;
    bool written = results && bench_page_write(argv[2], results, &error);
    if (!written)
        notice("%s", error.text);
    json_decref(results);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
