/* The functions of choir.h by which a program configures the library and queries it. Their
 * documentation is in that header. */
#include "call/serve.h"
#include "datatype/float16.h"
#include "mpi/entry.h"
#include "plan/cache.h"

#include <choir.h>
#include <stdlib.h>

const char *choir_version(void)
{
    return CHOIR_VERSION;
}

/* Returns the result of changing a setting on a communicator that choir does not know. While choir
 * leaves the whole job to the host, the setting has no effect and counts as a success. */
static int without_communicator(MPI_Comm comm)
{
    return job.started && !job.serving && comm != host.comm_null ? MPI_SUCCESS : MPI_ERR_COMM;
}

int choir_comm_set_algorithm(MPI_Comm comm, const char *text)
{
    struct forcing forcing = {0};
    struct error_message error_message;
    struct communicator *communicator = communicator_find(comm);
    if (text && *text && !forcing_parse(text, &forcing, &error_message)) {
        if (!communicator || communicator->rank == 0)
            notice("choir_comm_set_algorithm: %s", error_message.text);
        return MPI_ERR_ARG;
    }
    if (!communicator)
        return without_communicator(comm);
    return communicator_force(communicator, &forcing) ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

int choir_comm_set_reproducible(MPI_Comm comm, int on)
{
    struct communicator *communicator = communicator_find(comm);
    if (!communicator)
        return on ? MPI_ERR_COMM : without_communicator(comm); /* exact sums cannot be promised */
    communicator->exact = on;
    cache_clear(&communicator->plans);
    return MPI_SUCCESS;
}

/* Makes up the arguments of a call with equal blocks, examines it and chooses, but runs nothing.
 * The choice is left in `draft`. Returns an MPI error code. */
static int explain_call(struct communicator *communicator, struct arguments given, size_t count,
                        MPI_Datatype type, struct plan *draft)
{
    size_t ranks = (size_t)communicator->size;
    const struct graph *graph =
        communicator->graph.inner ? &communicator->graph.inner->graph : &communicator->graph;
    if (collective_follows_edges(given.collective) && graph->neighbourhood)
        ranks = 1 + (size_t)graph->neighbourhood->of[OUTWARD].blocks +
                (size_t)graph->neighbourhood->of[INWARD].blocks;
    MPI_Count *counts = calloc(ranks, sizeof(MPI_Count) + sizeof(MPI_Aint));
    MPI_Datatype *types = malloc(ranks * sizeof(MPI_Datatype));
    draft->error = MPI_ERR_NO_MEM;
    if (counts && types) {
        bool splits =
            given.collective == REDUCE_SCATTER || given.collective == REDUCE_SCATTER_BLOCK;
        for (size_t rank = 0; rank < ranks; rank++) {
            counts[rank] = (MPI_Count)(splits ? count / ranks + (rank < count % ranks) : count);
            types[rank] = type;
        }
        /* The buffers are never read. They only have to be two different addresses that are not
         * null. */
        given.send = (struct side){counts, counts[0], type, counts, counts + ranks, types};
        given.receive = given.send;
        given.receive.buffer = types;
        datatypes_begin_call();
        if (plan_examine(draft, &given, communicator_for(communicator, given.collective)))
            plan_choose(draft, &given);
        if (draft->runner == RUN_HOST)
            draft->algorithm = algorithm_find(given.collective, "host");
    }
    free(counts);
    free(types);
    return draft->error                           ? draft->error
           : draft->reason == REASON_BAD_ARGUMENT ? MPI_ERR_ARG
                                                  : MPI_SUCCESS;
}

int choir_explain(MPI_Comm comm, const char *name, size_t count, MPI_Datatype datatype, MPI_Op op,
                  struct choir_choice *choice)
{
    MPI_Request request;
    struct arguments given = {
        .large_count = true, .is_dry_run = true, .op = &op, .request = &request};
    if (!name || !choice || !call_parse(name, &given.collective, &given.form))
        return MPI_ERR_ARG;
    if (!job.started || comm == host.comm_null)
        return MPI_ERR_COMM;
    struct communicator *communicator = communicator_find(comm);
    if (!communicator) {
        *choice = (struct choir_choice){"host", reason_text(reason_for_unmanaged(comm)), 0, 0};
        return MPI_SUCCESS;
    }
    struct plan draft;
    int error = explain_call(communicator, given, count, datatype, &draft);
    if (!error)
        *choice = (struct choir_choice){draft.algorithm ? draft.algorithm->name : "local",
                                        reason_text(draft.reason), draft.problem.parameters.segment,
                                        draft.problem.parameters.radix};
    return error;
}

static MPI_Datatype float16_of(enum element element)
{
    entry_open();
    return job.started ? float16_datatype(element) : host.datatype_null;
}

MPI_Datatype choir_float16(void)
{
    return float16_of(ELEMENT_FLOAT16);
}

MPI_Datatype choir_bfloat16(void)
{
    return float16_of(ELEMENT_BFLOAT16);
}
