/* Writes the built-in rules from the cost model. `make rules` runs it. */
#include "files/tuning.h"
#include "rules/cover.h"
#include "select/names.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static bool generate(const char *directory, enum collective collective, struct complaint *complaint)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.json", directory, collective_name(collective));
    struct grid grid = grid_for(collective);
    struct survey *survey = survey_create(&grid);
    size_t count = 0;
    struct rule *rules = cover(&grid, survey, &count);
    bool written =
        rules ? tuning_write(path, rules, count, complaint) : complain(complaint, "out of memory");
    if (written)
        fprintf(stderr, "%s: %zu rules, from %zu million steps\n", path, count,
                survey_steps(survey) / 1000000);
    free(rules);
    survey_destroy(survey);
    return written;
}

static bool generate_all(const char *directory, int count, char **names,
                         struct complaint *complaint)
{
    bool wanted[COLLECTIVES] = {false};
    for (int i = 0; i < count; i++) {
        enum collective collective = BARRIER;
        if (!name_collective(word_of(names[i]), &collective, NULL, complaint))
            return false;
        wanted[collective] = true;
    }
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        if ((!count || wanted[collective]) && !generate(directory, collective, complaint))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-') {
        fputs("Usage: generate-rules DIRECTORY [COLLECTIVE...]\n", stderr);
        return 2;
    }
    struct complaint complaint;
    if (generate_all(argv[1], argc - 2, argv + 2, &complaint))
        return EXIT_SUCCESS;
    notice("%s", complaint.text);
    return EXIT_FAILURE;
}
