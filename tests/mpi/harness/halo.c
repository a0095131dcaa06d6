/* Implements halo.h: one checked neighbourhood collective on a ring. */
#include "harness/halo.h"

enum {
    NEIGHBOURS = 2,
    UNTOUCHED = 0xa5
};

MPI_Comm halo_ring(void)
{
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &world_size, (int[]){true}, false, &ring);
    return ring;
}

#define IN_FORM(name, ...)                                         \
    (form == BLOCKING ? MPI_Neighbor_##name(__VA_ARGS__, comm)     \
     : form == NONBLOCKING                                         \
         ? MPI_Ineighbor_##name(__VA_ARGS__, comm, &halo->request) \
         : PERSISTENT_CALL(Neighbor_##name)(__VA_ARGS__, comm, MPI_INFO_NULL, &halo->request))

static int call(struct halo *halo)
{
    const struct side_arguments *s = &halo->send.arguments, *r = &halo->receive.arguments;
    enum form form = halo->spec.form;
    MPI_Comm comm = halo->spec.comm;
    made(halo->spec.collective, form);
    switch (halo->spec.collective) {
    case NEIGHBOR_ALLGATHER:
        return IN_FORM(allgather, s->buffer, s->count, s->type, r->buffer, r->count, r->type);
    case NEIGHBOR_ALLGATHERV:
        return IN_FORM(allgatherv, s->buffer, s->count, s->type, r->buffer, r->counts,
                       r->displacements, r->type);
    case NEIGHBOR_ALLTOALL:
        return IN_FORM(alltoall, s->buffer, s->count, s->type, r->buffer, r->count, r->type);
    case NEIGHBOR_ALLTOALLV:
        return IN_FORM(alltoallv, s->buffer, s->counts, s->displacements, s->type, r->buffer,
                       r->counts, r->displacements, r->type);
    default:
        return IN_FORM(alltoallw, s->buffer, s->counts, s->large_displacements, s->types, r->buffer,
                       r->counts, r->large_displacements, r->types);
    }
}

static void describe_halo(const struct halo *halo)
{
    const struct call_spec *p = &halo->spec;
    describe("%s, amount %td, values %d, layouts %d and %d", call_name(p->collective, p->form),
             p->amount, p->values, p->send_layout, p->receive_layout);
}

static void create_side(struct side *side, const struct call_spec *spec, enum spread spread,
                        enum layout_kind layout)
{
    enum arrangement arrangement = collective_is_typed(spec->collective) ? EACH_OWN
                                   : spread == LISTED_BLOCKS             ? DISPLACED
                                                                         : IN_ORDER;
    side_create(side, spec->values, layout, arrangement,
                (ptrdiff_t[NEIGHBOURS]){spec->amount, spec->amount},
                spread == ONE_BLOCK ? 1 : NEIGHBOURS, mix(spec->seed, (uint64_t)world_rank));
}

void halo_create(struct halo *halo, const struct call_spec *spec)
{
    const struct traits *traits = collective_traits(spec->collective);
    *halo = (struct halo){.spec = *spec, .request = MPI_REQUEST_NULL};
    describe_halo(halo);
    create_side(&halo->send, spec, traits->send, spec->send_layout);
    create_side(&halo->receive, spec, traits->receive, spec->receive_layout);
    if (spec->form == PERSISTENT)
        expect_equal(call(halo), MPI_SUCCESS);
}

/* Writes to a block of the mirror what a rank has in one of the blocks that it sends. */
static void write_block(const struct halo *halo, const struct side *side, int block, int rank,
                        int sent)
{
    uint64_t stream = mix(mix(halo->spec.seed + halo->round, (uint64_t)rank), (uint64_t)sent);
    const struct side local = *side; /* No store can alias this copy. */
    const struct block target = side->blocks[block];
    for (ptrdiff_t i = 0; i < target.amount; i++)
        value_store(local.values, local.mirror + side_place(&local, &target, i),
                    value_at(local.values, stream, i));
}

void halo_repeat(struct halo *halo)
{
    expect_equal(halo->spec.form == PERSISTENT ? MPI_Start(&halo->request) : call(halo),
                 MPI_SUCCESS);
}

void halo_start(struct halo *halo)
{
    describe_halo(halo);
    halo->round++;
    memset(halo->send.mirror, UNTOUCHED, halo->send.bytes);
    for (int block = 0; block < halo->send.block_count; block++)
        write_block(halo, &halo->send, block, world_rank, block);
    memcpy(halo->send.memory, halo->send.mirror, halo->send.bytes);
    memset(halo->receive.mirror, UNTOUCHED, halo->receive.bytes);
    memset(halo->receive.memory, UNTOUCHED, halo->receive.bytes);
    halo_repeat(halo);
}

void halo_finish(struct halo *halo)
{
    describe_halo(halo);
    if (halo->spec.form != BLOCKING)
        expect_equal(MPI_Wait(&halo->request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    /* The rank before this one sends its last block this way, and the rank after it its first. */
    write_block(halo, &halo->receive, 0, (world_rank + world_size - 1) % world_size,
                halo->send.block_count - 1);
    write_block(halo, &halo->receive, 1, (world_rank + 1) % world_size, 0);
    side_check(&halo->receive, "receive");
    side_check(&halo->send, "send");
}

void halo_destroy(struct halo *halo)
{
    if (halo->request != MPI_REQUEST_NULL)
        MPI_Request_free(&halo->request);
    side_destroy(&halo->send);
    side_destroy(&halo->receive);
}

void halo_run(const struct call_spec *spec)
{
    struct halo halo;
    halo_create(&halo, spec);
    halo_start(&halo);
    halo_finish(&halo);
    halo_destroy(&halo);
}
