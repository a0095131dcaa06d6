/* The table of habits, and the code that measures one of them. */
#include "measure/habits.h"

#include "base/arithmetic.h"
#include "measure/scenarios.h"

/* A habit is either one collective with its data kept in some `style`, or a `scenario` with code of
 * its own. A scenario's `bytes` only label the row. */
struct habit {
    const char *name;
    enum collective collective;
    size_t bytes;
    struct work_style style;
    const struct scenario *scenario;
};

#define AT_16                            \
    {                                    \
        .has_offset = true, .offset = 16 \
    }
#define LAID_OUT(layout)                 \
    {                                    \
        .kind.spacing = SPACING_##layout \
    }
#define IN_PLACE         \
    {                    \
        .in_place = true \
    }

/* The callback's time is about what mpi4py takes to reach a function in Python. */
#define INTERPRETED                                           \
    {                                                         \
        .kind.operation = KIND_USER, .callback_seconds = 2e-6 \
    }
#define SIZES(name, collective, small, large, ...) \
    {name, collective, small, __VA_ARGS__, NULL},  \
    {                                              \
        name, collective, large, __VA_ARGS__, NULL \
    }

static const struct habit habits[] = {
    SIZES("bcast_offset_16", BCAST, 64 * KIB, 4 * MIB, AT_16),
    SIZES("allgather_offset_16", ALLGATHER, 64 * KIB, 4 * MIB, AT_16),
    SIZES("alltoall_offset_16", ALLTOALL, 64 * KIB, 4 * MIB, AT_16),
    SIZES("gather_offset_16", GATHER, 64 * KIB, 4 * MIB, AT_16),
    SIZES("bcast_strided", BCAST, 32 * KIB, 8 * MIB, LAID_OUT(STRIDED)),
    SIZES("bcast_tile", BCAST, 32 * KIB, 8 * MIB, LAID_OUT(ROWS)),
    {"alltoallw_subarrays", ALLTOALLW, 64, LAID_OUT(SUBARRAY), NULL},
    SIZES("alltoallw_subarrays", ALLTOALLW, 32 * KIB, 8 * MIB, LAID_OUT(SUBARRAY)),
    SIZES("alltoall_in_place", ALLTOALL, 64 * KIB, 16 * MIB, IN_PLACE),
    SIZES("padded_operation", ALLREDUCE, 16 * KIB, MIB, LAID_OUT(STRUCT)),
    SIZES("interpreted_operation", ALLREDUCE, 128 * KIB, 8 * MIB, INTERPRETED),
    {"gather_columns", .bytes = 64, .scenario = &gathers_into_columns},
    {"long_double_sum", .bytes = 1600000, .scenario = &a_sum_of_long_doubles},
    {"long_double_maximum", .bytes = 1600000, .scenario = &a_maximum_of_long_doubles},
    {"gatherv_one_block", .bytes = 2 * MIB, .scenario = &a_gatherv_of_one_block},
    {"alltoallv_one_block", .bytes = 2 * MIB, .scenario = &an_alltoallv_of_one_block},
    {"operation_used_once", .bytes = 12, .scenario = &an_operation_used_once},
    {"tiles_used_once", .bytes = 256, .scenario = &tiles_used_once},
    {"list_used_once", .bytes = 1600, .scenario = &a_list_used_once},
    {"communicator_used_twice", .scenario = &a_communicator_used_twice},
    {"waitall_collectives", .scenario = &waitall_on_collectives},
    {"receives_beside_ibarrier", .scenario = &receives_beside_a_barrier},
    {"many_communicators", .scenario = &one_call_on_each_communicator},
    {"last_communicator", .scenario = &calls_on_the_last_communicator},
    {"one_sided_to_waiting", .scenario = &one_sided_calls_to_a_waiting_rank},
    {"ssend_to_waiting", .scenario = &sends_to_a_waiting_rank},
    /* The rest belong to `choir bench waits`. WAITS, below, must be their number. */
    {"iallreduce_busy_peer", .bytes = MIB, .scenario = &a_sum_beside_a_busy_rank},
    {"long_wait_cpu", .scenario = &the_processor_time_of_a_wait},
    {"long_wait_wake_up", .scenario = &the_end_of_a_long_wait},
    {"one_sided_to_sleeping", .scenario = &one_sided_calls_to_a_sleeping_rank},
    {"ssend_to_sleeping", .scenario = &sends_to_a_sleeping_rank}};

const size_t habit_count = LENGTH(habits);

bool habit_is_wanted(size_t index, const struct bench_options *options)
{
    enum {
        WAITS = 5
    };
    return index < habit_count - WAITS ? options->habits : options->waits;
}

static void time_both_sides(const struct bench_options *options, struct row *row,
                            struct contender ours, struct contender theirs)
{
    const struct contender none = {0};
    const struct contender roles[ROLES] = {[ROLE_CHOIR] = options->skip_choir ? none : ours,
                                           [ROLE_HOST] = options->skip_host ? none : theirs};
    row_measure(row, roles, options->row_seconds, 2);
}

static const char *measure_call(const struct habit *habit, const struct bench_options *options,
                                struct row *row)
{
    struct work work;
    if (!work_init(&work, habit->collective, habit->bytes, TYPE_DOUBLE, habit->style))
        return "its buffers are too large for this job";
    work_allocate(&work);
    struct measurement *ours =
        measurement_open(&(struct measurement_setup){.side = &program, .comm = host.world}, &work);
    struct measurement *theirs = measurement_open(
        &(struct measurement_setup){.side = &host, .comm = host.world, .second_buffers = true},
        &work);
    row->choice = measurement_explain(&ours->setup, &work);
    row->kind = work.style.kind;
    time_both_sides(options, row, measurement_contender(ours), measurement_contender(theirs));
    row->host_wrong = measurement_went_wrong(ours) || measurement_went_wrong(theirs);
    measurement_close(ours);
    measurement_close(theirs);
    work_free(&work);
    return NULL;
}

const char *habit_measure(size_t index, const struct bench_options *options, struct row *row)
{
    const struct habit *habit = &habits[index];
    *row = (struct row){.call = habit->name,
                        .series = {"auto"},
                        .extra = true,
                        .habit = true,
                        .bytes = habit->bytes};
    const struct scenario *scenario = habit->scenario;
    if (!scenario)
        return measure_call(habit, options, row);
    row->bytes = larger(habit->bytes, sizeof(int64_t));
    if (job.ranks < 2 || SIMULATED)
        return "it needs two real ranks";
    if (scenario == &the_end_of_a_long_wait && job.most_per_machine < job.ranks)
        return "it compares clocks, so it needs all ranks on one machine";
    MPI_Comm comm = scenario_open(scenario);
    time_both_sides(options, row, (struct contender){scenario->take_turn, &program, 1},
                    (struct contender){scenario->take_turn, &host, 1});
    choir_explain(comm, scenario->call, 1, MPI_INT64_T, MPI_SUM, &row->choice);
    scenario_close(scenario);
    return NULL;
}
