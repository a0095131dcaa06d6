/* The names of the kinds of datatype and operation. */
#include "collective/data_kind.h"

#include <stdio.h>

const char *const spacing_names[SPACINGS] = {"dense",    "strided", "rows",
                                             "subarray", "indexed", "struct"};
const char *const operation_kind_names[OPERATION_KINDS] = {"predefined", "user", "noncommutative"};

struct kind_text data_kind_format(struct data_kind kind)
{
    struct kind_text text;
    snprintf(text.text, sizeof text.text, "%s%s%s%s",
             kind.spacing ? spacing_names[kind.spacing] : "",
             kind.spacing && kind.operation ? ", " : "",
             kind.operation ? operation_kind_names[kind.operation] : "",
             kind.operation ? " operation" : "");
    return text;
}
