/* Reads the contents of datatypes from the host, and serialises them for comparison. */
#include "datatype/recipe.h"

#include "datatype/datatype.h"

#include <stdlib.h>
#include <string.h>

/* MPI 4 makes it an error to call the int versions of these on a type that was made with large
 * counts. */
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

static int read_envelope(MPI_Datatype handle, struct recipe *recipe)
{
    MPI_Count large[4] = {0};
    int small[3] = {0};
    int combiner = MPI_UNDEFINED;
    int error = envelope_c
                    ? envelope_c(handle, &large[0], &large[1], &large[2], &large[3], &combiner)
                    : host.Type_get_envelope(handle, &small[0], &small[1], &small[2], &combiner);
    recipe->combiner = combiner;
    recipe->integer_count = (size_t)(large[0] + small[0]);
    recipe->address_count = (size_t)(large[1] + small[1]);
    recipe->large_count = (size_t)large[2];
    recipe->part_count = (size_t)(large[3] + small[2]);
    return error;
}

static void free_lists(struct recipe *recipe)
{
    if (recipe->larges != recipe->room)
        free(recipe->larges);
}

static int read_contents(MPI_Datatype handle, struct recipe *r)
{
    size_t bytes = r->large_count * sizeof(MPI_Count) + r->address_count * sizeof(MPI_Aint) +
                   r->integer_count * sizeof(int) + r->part_count * sizeof(MPI_Datatype);
    r->larges = bytes <= sizeof r->room ? r->room : malloc(bytes);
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
        free_lists(r);
    return error;
}

int recipe_read(MPI_Datatype handle, struct recipe *recipe)
{
    int error = read_envelope(handle, recipe);
    if (!error && !combiner_is_predefined(recipe->combiner))
        return read_contents(handle, recipe);
    recipe->part_count = 0;
    recipe->larges = recipe->room;
    return error;
}

bool recipe_is_predefined(MPI_Datatype handle)
{
    struct recipe recipe;
    return datatype_if_predefined(handle) || read_envelope(handle, &recipe) ||
           combiner_is_predefined(recipe.combiner);
}

void recipe_free(struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->part_count; i++)
        if (!recipe_is_predefined(recipe->parts[i]))
            host.Type_free(&recipe->parts[i]);
    free_lists(recipe);
}

static bool append(struct recipe_text *text, const void *bytes, size_t length)
{
    if (text->length + length > text->room) {
        size_t room = text->length + length + text->length / 2 + CACHE_LINE;
        char *longer = realloc(text->bytes, room);
        if (!longer)
            return false;
        *text = (struct recipe_text){longer, text->length, room};
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    return true;
}

/* Appends the contents to `text`. The handle of a derived child type does not identify it, so a
 * null handle and the child's own contents are appended in its place. */
static bool spell(const struct recipe *r, struct recipe_text *text)
{
    const size_t head[] = {(size_t)r->combiner, r->integer_count, r->address_count, r->large_count,
                           r->part_count};
    bool good = append(text, head, sizeof head) &&
                append(text, r->larges, (size_t)((char *)r->parts - (char *)r->larges)) &&
                append(text, r->integers, r->integer_count * sizeof(int));
    for (size_t i = 0; good && i < r->part_count; i++) {
        struct recipe part;
        bool is_named = recipe_is_predefined(r->parts[i]);
        good = append(text, is_named ? &r->parts[i] : &host.datatype_null, sizeof(MPI_Datatype));
        if (good && !is_named && (good = !recipe_read(r->parts[i], &part))) {
            good = spell(&part, text);
            recipe_free(&part);
        }
    }
    return good;
}

bool recipe_spell(const struct recipe *recipe, struct recipe_text *text)
{
    text->length = 0;
    return spell(recipe, text);
}

/* Returns how many int arguments come before the large counts. Only subarray and darray have both
 * when they are given large counts. */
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
