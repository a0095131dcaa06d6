#include "measure/choice.h"

#include "base/size.h"
#include "base/words.h"

#include <stdio.h>
#include <string.h>

struct item choice_format(const struct choir_choice *choice)
{
    struct size_text size = size_format(choice->segment);
    char *space = strchr(size.text, ' ');
    memmove(space, space + 1, strlen(space));
    char radix[32] = "";
    if (choice->radix)
        snprintf(radix, sizeof radix, ":radix=%d", choice->radix);
    struct item item;
    snprintf(item.text, sizeof item.text, "%s%s%s%s", choice->algorithm ? choice->algorithm : "",
             choice->segment ? ":segment=" : "", choice->segment ? size.text : "", radix);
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
