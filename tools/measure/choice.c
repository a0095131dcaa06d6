#include "measure/choice.h"

#include "select/names.h"
#include "text/words.h"

#include <stdio.h>

struct item choice_format(const struct choir_choice *choice)
{
    struct parameters parameters = {choice->segment, choice->radix};
    struct item item;
    snprintf(item.text, sizeof item.text, "%s",
             way_format(choice->algorithm ? choice->algorithm : "", parameters).text);
    return item;
}

bool choice_is(const struct choir_choice *choice, const char *text)
{
    struct word rest = word_of(text);
    return word_is(word_take(&rest, ":"), choice->algorithm);
}

void choice_force(MPI_Comm comm, enum collective collective, const char *algorithm)
{
    char text[2 * sizeof(struct item)] = "";
    if (algorithm)
        snprintf(text, sizeof text, "%s=%s", collective_name(collective), algorithm);
    if (choir_comm_set_algorithm(comm, text) != MPI_SUCCESS)
        job_fail("the library refuses to force %s", text);
}
