/* Fuzzes the reader of topology files, with and without host names, and builds a layout from each
 * network that it accepts. */
#include "harness.h"

#include "files/topology.h"
#include "topology/layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a", "b.example", "C", "d"};
    const char *path = file_holding(data, size);
    for (int named = 0; named < 2; named++) {
        struct network network;
        struct error_message error;
        if (topology_read(path, LENGTH(names), named ? names : NULL, &network, &error))
            layout_destroy(layout_regular(LENGTH(names), LENGTH(names), false, &network));
        else
            require_place_and_cause(&error, path);
        free(network.place_of);
    }
    return 0;
}
