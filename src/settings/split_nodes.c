/* Applies CHOIR_NODES, which gives each rank a number, here called its label. Two ranks count as
 * one node only if they have the same label and really share a node. */
#include "settings/settings.h"

#include "base/arithmetic.h"
#include "text/words.h"

#include <limits.h>
#include <stdlib.h>

struct member {
    int node, label, rank;
};

static int by_node_label_and_rank(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    if (a->label != b->label)
        return COMPARE(a->label, b->label);
    return COMPARE(a->rank, b->rank);
}

/* Parses the list into the members' labels. A list that is shorter than the job is repeated. */
static bool read_labels(const char *text, int ranks, struct member *members,
                        struct error_message *error)
{
    int given = 0;
    for (struct word rest = word_of(text); rest.length; given++) {
        struct word word = word_take(&rest, ", \t\n");
        size_t label = 0;
        if (!word_parse_count(word, INT_MAX, &label))
            return error_set(error,
                             "CHOIR_NODES: entry %d, \"%.*s\", is no node number; write whole "
                             "numbers from 0 with commas between them, as in 0,0,1,1",
                             given + 1, WORD(word));
        /* Skip the comma in "0 , 1", where the space has ended the word. */
        if (rest.length && *rest.start == ',' && word.start[word.length] != ',')
            word_take(&rest, ",");
        if (given < ranks)
            members[given].label = (int)label;
    }
    for (int rank = given; given && rank < ranks; rank++)
        members[rank].label = members[rank - given].label;
    return true;
}

/* Numbers the nodes in `node_of`, and returns their count. The first loop maps each rank to the
 * lowest rank of its node, and the second replaces those ranks by consecutive numbers. */
static int number_nodes(struct member *members, int ranks, int *node_of)
{
    qsort(members, (size_t)ranks, sizeof *members, by_node_label_and_rank);
    for (int i = 0, lowest = 0; i < ranks; i++) {
        if (members[i].node != members[lowest].node || members[i].label != members[lowest].label)
            lowest = i;
        node_of[members[i].rank] = members[lowest].rank;
    }
    int nodes = 0;
    for (int rank = 0; rank < ranks; rank++)
        node_of[rank] = node_of[rank] == rank ? nodes++ : node_of[node_of[rank]];
    return nodes;
}

bool settings_split_nodes(const char *text, int ranks, int *node_of, int *nodes,
                          struct error_message *error)
{
    struct member *members = malloc((size_t)ranks * sizeof *members);
    if (!members)
        return error_set(error, "no memory to work out the nodes of %d ranks", ranks);
    for (int rank = 0; rank < ranks; rank++)
        members[rank] = (struct member){.node = node_of[rank], .rank = rank};
    bool read = !text || read_labels(text, ranks, members, error);
    if (read)
        *nodes = number_nodes(members, ranks, node_of);
    free(members);
    return read;
}
