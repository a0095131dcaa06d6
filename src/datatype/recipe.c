#include "datatype/recipe.h"

#include <stdlib.h>

/* MPI 4 makes it an error to ask the old way about a type that was made with large counts. */
typedef int large_envelope(MPI_Datatype, MPI_Count *, MPI_Count *, MPI_Count *, MPI_Count *, int *);
typedef int large_contents(MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count, int *,
                           MPI_Aint *, MPI_Count *, MPI_Datatype *);

static large_envelope *envelope_c;
static large_contents *contents_c;

void recipes_open(void)
{
    *(void **)&envelope_c = host_function("PMPI_Type_get_envelope_c");
    *(void **)&contents_c = host_function("PMPI_Type_get_contents_c");
}

int recipe_read_envelope(MPI_Datatype handle, struct recipe *recipe)
{
    MPI_Count large[4] = {0};
    int small[3] = {0};
    int combiner = MPI_UNDEFINED;
    int error = envelope_c
                    ? envelope_c(handle, &large[0], &large[1], &large[2], &large[3], &combiner)
                    : host.Type_get_envelope(handle, &small[0], &small[1], &small[2], &combiner);
    *recipe = (struct recipe){.combiner = combiner,
                              .integer_count = (size_t)(large[0] + small[0]),
                              .address_count = (size_t)(large[1] + small[1]),
                              .large_count = (size_t)large[2],
                              .part_count = (size_t)(large[3] + small[2])};
    return error;
}

int recipe_read_contents(MPI_Datatype handle, struct recipe *r)
{
    r->larges = malloc(r->large_count * sizeof(MPI_Count) + r->address_count * sizeof(MPI_Aint) +
                       r->part_count * sizeof(MPI_Datatype) + r->integer_count * sizeof(int) + 1);
    if (!r->larges)
        return MPI_ERR_NO_MEM;
    r->addresses = (MPI_Aint *)(r->larges + r->large_count);
    r->parts = (MPI_Datatype *)(r->addresses + r->address_count);
    r->integers = (int *)(r->parts + r->part_count);
    int error =
        r->large_count
            ? contents_c(handle, (MPI_Count)r->integer_count, (MPI_Count)r->address_count,
                         (MPI_Count)r->large_count, (MPI_Count)r->part_count, r->integers,
                         r->addresses, r->larges, r->parts)
            : host.Type_get_contents(handle, (int)r->integer_count, (int)r->address_count,
                                     (int)r->part_count, r->integers, r->addresses, r->parts);
    if (error)
        free(r->larges);
    return error;
}

void recipe_free(struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->part_count; i++) {
        struct recipe part;
        if (!recipe_read_envelope(recipe->parts[i], &part) &&
            !combiner_is_predefined(part.combiner))
            host.Type_free(&recipe->parts[i]);
    }
    free(recipe->larges);
}

/* Only these two constructors keep some integers when they are given large counts. */
static size_t integers_before_larges(const struct recipe *recipe)
{
    return recipe->combiner == MPI_COMBINER_SUBARRAY ? 1
           : recipe->combiner == MPI_COMBINER_DARRAY ? 3
                                                     : recipe->integer_count;
}

ptrdiff_t recipe_number(const struct recipe *recipe, size_t index)
{
    size_t first_large = integers_before_larges(recipe);
    if (index >= first_large) {
        if (index - first_large < recipe->large_count)
            return (ptrdiff_t)recipe->larges[index - first_large];
        index -= recipe->large_count;
    }
    return index < recipe->integer_count ? recipe->integers[index]
                                         : recipe->addresses[index - recipe->integer_count];
}
