/* Reads the contents of datatypes from the host, and serialises them for comparison. */
#include "datatype/contents.h"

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

void contents_open(void)
{
    *(void **)&envelope_c = host_function("PMPI_Type_get_envelope_c");
    *(void **)&contents_c = host_function("PMPI_Type_get_contents_c");
}

static int read_envelope(MPI_Datatype handle, struct type_contents *contents)
{
    MPI_Count large[4] = {0};
    int small[3] = {0};
    int combiner = MPI_UNDEFINED;
    int error = envelope_c
                    ? envelope_c(handle, &large[0], &large[1], &large[2], &large[3], &combiner)
                    : host.Type_get_envelope(handle, &small[0], &small[1], &small[2], &combiner);
    contents->combiner = combiner;
    contents->integer_count = (size_t)(large[0] + small[0]);
    contents->address_count = (size_t)(large[1] + small[1]);
    contents->large_count = (size_t)large[2];
    contents->child_count = (size_t)(large[3] + small[2]);
    return error;
}

static void free_lists(struct type_contents *contents)
{
    if (contents->larges != contents->room)
        free(contents->larges);
}

static int read_contents(MPI_Datatype handle, struct type_contents *c)
{
    size_t bytes = c->large_count * sizeof(MPI_Count) + c->address_count * sizeof(MPI_Aint) +
                   c->integer_count * sizeof(int) + c->child_count * sizeof(MPI_Datatype);
    c->larges = bytes <= sizeof c->room ? c->room : malloc(bytes);
    if (!c->larges)
        return MPI_ERR_NO_MEM;
    c->addresses = (MPI_Aint *)(c->larges + c->large_count);
    c->children = (MPI_Datatype *)(c->addresses + c->address_count);
    c->integers = (int *)(c->children + c->child_count);
    int error =
        c->large_count
            ? contents_c(handle, (MPI_Count)c->integer_count, (MPI_Count)c->address_count,
                         (MPI_Count)c->large_count, (MPI_Count)c->child_count, c->integers,
                         c->addresses, c->larges, c->children)
            : host.Type_get_contents(handle, (int)c->integer_count, (int)c->address_count,
                                     (int)c->child_count, c->integers, c->addresses, c->children);
    if (error)
        free_lists(c);
    return error;
}

int contents_read(MPI_Datatype handle, struct type_contents *contents)
{
    int error = read_envelope(handle, contents);
    if (!error && !combiner_is_predefined(contents->combiner))
        return read_contents(handle, contents);
    contents->child_count = 0;
    contents->larges = contents->room;
    return error;
}

bool type_is_predefined(MPI_Datatype handle)
{
    struct type_contents contents;
    return datatype_if_predefined(handle) || read_envelope(handle, &contents) ||
           combiner_is_predefined(contents.combiner);
}

void contents_free(struct type_contents *contents)
{
    for (size_t i = 0; i < contents->child_count; i++)
        if (!type_is_predefined(contents->children[i]))
            host.Type_free(&contents->children[i]);
    free_lists(contents);
}

static bool append(struct contents_text *text, const void *bytes, size_t length)
{
    if (text->length + length > text->room) {
        size_t room = text->length + length + text->length / 2 + CACHE_LINE;
        char *longer = realloc(text->bytes, room);
        if (!longer)
            return false;
        *text = (struct contents_text){longer, text->length, room};
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    return true;
}

/* Appends the contents to `text`. The handle of a derived child type does not identify it, so a
 * null handle and the child's own contents are appended in its place. */
static bool serialise(const struct type_contents *c, struct contents_text *text)
{
    const size_t head[] = {(size_t)c->combiner, c->integer_count, c->address_count, c->large_count,
                           c->child_count};
    bool good = append(text, head, sizeof head) &&
                append(text, c->larges, (size_t)((char *)c->children - (char *)c->larges)) &&
                append(text, c->integers, c->integer_count * sizeof(int));
    for (size_t i = 0; good && i < c->child_count; i++) {
        struct type_contents child;
        bool is_named = type_is_predefined(c->children[i]);
        good = append(text, is_named ? &c->children[i] : &host.datatype_null, sizeof(MPI_Datatype));
        if (good && !is_named && (good = !contents_read(c->children[i], &child))) {
            good = serialise(&child, text);
            contents_free(&child);
        }
    }
    return good;
}

bool contents_serialise(const struct type_contents *contents, struct contents_text *text)
{
    text->length = 0;
    return serialise(contents, text);
}

/* Returns how many int arguments come before the large counts. Only subarray and darray have both
 * when they are given large counts. */
static size_t integers_before_larges(const struct type_contents *contents)
{
    return contents->combiner == MPI_COMBINER_SUBARRAY ? 1
           : contents->combiner == MPI_COMBINER_DARRAY ? 3
                                                       : contents->integer_count;
}

ptrdiff_t contents_number(const struct type_contents *contents, size_t index)
{
    size_t first_large = integers_before_larges(contents);
    if (index >= first_large) {
        if (index - first_large < contents->large_count)
            return (ptrdiff_t)contents->larges[index - first_large];
        index -= contents->large_count;
    }
    return index < contents->integer_count ? contents->integers[index]
                                           : contents->addresses[index - contents->integer_count];
}
