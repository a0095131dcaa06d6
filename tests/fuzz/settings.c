/* Fuzzes the parsing of settings. Each line of the input is the value of one environment
 * variable. */
#include "harness.h"

#include "base/arithmetic.h"
#include "files/topology.h"
#include "settings/settings.h"

#include <stdio.h>
#include <string.h>

enum {
    RANKS = 6
};

static void check_nodes(const char *text)
{
    int node_of[RANKS] = {0, 0, 0, 1, 1, 1};
    int nodes = 0;
    struct error_message error;
    if (!settings_split_nodes(text, RANKS, node_of, &nodes, &error))
        return;
    for (int rank = 0; rank < RANKS; rank++)
        require(node_of[rank] >= 0 && node_of[rank] < nodes &&
                (rank < RANKS / 2 || node_of[rank] != node_of[0]));
}

static void check_topology(const char *text)
{
    struct network network;
    struct error_message error;
    /* Any other text is a path, and must not lead the fuzzer to the machine's files. */
    if (text && !strchr(text, '/') && topology_read(text, RANKS, NULL, &network, &error))
        require(network.dimensions <= MOST_DIMENSIONS && !network.place_of);
}

static void check_forcing(const struct forcing *forcing)
{
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        require(!forcing->of[collective].set ||
                algorithms[forcing->of[collective].algorithm].collective == collective);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const variables[] = {
        "CHOIR_ALGORITHM=", "CHOIR_NODES=",   "CHOIR_TOPOLOGY=", "CHOIR_SIMD=",
        "CHOIR_PROGRESS=",  "CHOIR_DISABLE=", "CHOIR_WAIT="};
    static char entries[LENGTH(variables)][1024]; /* setenv() would keep every value for ever */
    char *text = strndup((const char *)data, size);
    char *rest = text;
    for (size_t i = 0; i < LENGTH(variables); i++) {
        snprintf(entries[i], sizeof entries[i], "%s%s", variables[i],
                 rest ? strsep(&rest, "\n") : "");
        putenv(entries[i]);
    }
    free(text);

    struct settings settings;
    struct setting_texts texts;
    struct error_message error;
    if (settings_read(&settings, &texts, &error))
        check_forcing(&settings.forced);
    else
        require(strncmp(error.text, "CHOIR_", strlen("CHOIR_")) == 0);
    check_nodes(texts.nodes);
    check_topology(texts.topology);
    return 0;
}
