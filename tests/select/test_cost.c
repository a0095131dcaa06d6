/* Small schedules whose times can be worked out by hand. */
#include "fixtures.h"

#include "cost/cost.h"
#include "cost/wires.h"

#include <math.h>

#define WIRE(bytes) ((double)(bytes) / LINK_BANDWIDTH)
#define SWITCH (2 * HOP_LATENCY)

static const struct message {
    int from, to;
    bool after_receiving;
} * messages;
static size_t message_count;

static void build_messages(struct schedule *s)
{
    struct span data = schedule_output(s, s->problem->shape.bytes);
    step received = AT_START;
    for (const struct message *m = messages; m < messages + message_count; m++) {
        step after = m->after_receiving ? received : AT_START;
        if (m->from == s->problem->rank)
            schedule_send(s, m->to, data, after);
        if (m->to == s->problem->rank)
            received = schedule_receive(s, m->from, data, after);
    }
}

static struct cost ask(struct layout *layout, builder *build, size_t bytes, double most_seconds,
                       size_t most_steps)
{
    struct cost_model *model = cost_model_create();
    struct cost_question question = {build, plain_shape(BCAST, layout, bytes),
                                     .most_seconds = most_seconds, .most_steps = most_steps};
    struct cost cost = cost_predict(model, &question);
    cost_model_destroy(model);
    layout_destroy(layout);
    return cost;
}

static struct layout *apart(const struct network *network)
{
    return layout_regular(5, 5, false, network);
}

static void expect(struct layout *layout, const struct message *list, size_t count, size_t bytes,
                   double seconds)
{
    messages = list;
    message_count = count;
    struct cost cost = ask(layout, build_messages, bytes, HUGE_VAL, SIZE_MAX);
    assert_int_equal(cost.outcome, COST_KNOWN);
    assert_int_equal(llround(cost.seconds * 1e9), llround(seconds * 1e9));
}

static void one_message(void **state)
{
    (void)state;
    const struct message list[] = {{0, 1, false}};
    expect(apart(NULL), list, 1, 1000, 2 * MESSAGE_OVERHEAD + SWITCH + WIRE(1000));
    expect(apart(NULL), list, 1, MIB, MESSAGE_OVERHEAD + SWITCH + WIRE(MIB));
    expect(layout_regular(2, 1, false, NULL), list, 1, MIB,
           MESSAGE_OVERHEAD + NODE_LATENCY + (double)MIB / NODE_BANDWIDTH);
}

static void a_port_is_shared_and_works_both_ways(void **state)
{
    (void)state;
    const struct message to_one[] = {{1, 0, false}, {2, 0, false}, {3, 0, false}, {0, 4, false}};
    expect(apart(NULL), to_one, 4, MIB, MESSAGE_OVERHEAD + SWITCH + 3 * WIRE(MIB));
}

static void a_relay_waits_for_its_data(void **state)
{
    (void)state;
    const struct message list[] = {{0, 1, false}, {1, 2, true}};
    expect(apart(NULL), list, 2, 1000, 2 * (2 * MESSAGE_OVERHEAD + SWITCH + WIRE(1000)));
}

static void only_a_long_message_waits_for_its_receive(void **state)
{
    (void)state;
    const struct message list[] = {{0, 1, false}, {1, 2, true}, {3, 2, true}};
    double hop = MESSAGE_OVERHEAD + SWITCH + WIRE(MIB);
    expect(apart(NULL), list, 3, MIB, 3 * hop - MESSAGE_OVERHEAD);
    expect(apart(NULL), list, 3, 0, 5 * MESSAGE_OVERHEAD + 2 * SWITCH);
}

static void routes_follow_the_links(void **state)
{
    (void)state;
    const struct network ring = {NETWORK_TORUS, 1, {5}, NULL};
    const struct network line = {NETWORK_MESH, 1, {5}, NULL};
    const struct message both_ways[] = {{0, 1, false}, {0, 4, false}};
    expect(apart(&ring), both_ways, 2, MIB, 2 * MESSAGE_OVERHEAD + HOP_LATENCY + WIRE(MIB));
    expect(apart(&line), both_ways + 1, 1, MIB, MESSAGE_OVERHEAD + 4 * HOP_LATENCY + WIRE(MIB));
    const struct message overlapping[] = {{0, 2, false}, {1, 3, false}};
    expect(apart(&ring), overlapping, 2, MIB, MESSAGE_OVERHEAD + 2 * HOP_LATENCY + 2 * WIRE(MIB));
}

static void build_deadlock(struct schedule *s)
{
    struct span data = schedule_output(s, 8);
    int other = 1 - s->problem->rank;
    schedule_send(s, other, data, schedule_receive(s, other, data, AT_START));
}

static void says_what_it_cannot_tell(void **state)
{
    (void)state;
    builder *chain = algorithm_find(BCAST, "chain")->build;
    builder *arrival = algorithm_find(BCAST, "arrival_chain")->build;
    struct cost cut = ask(apart(NULL), chain, MIB, WIRE(MIB), SIZE_MAX);
    assert_int_equal(cut.outcome, COST_OVER_LIMIT);
    assert_true(cut.seconds <= ask(apart(NULL), chain, MIB, HUGE_VAL, SIZE_MAX).seconds);
    assert_int_equal(ask(apart(NULL), chain, MIB, HUGE_VAL, 10).outcome, COST_TOO_LARGE);
    assert_int_equal(ask(apart(NULL), arrival, MIB, HUGE_VAL, SIZE_MAX).outcome, COST_UNSEEN);
    assert_int_equal(
        ask(layout_regular(2, 2, false, NULL), build_deadlock, 8, HUGE_VAL, SIZE_MAX).outcome,
        COST_UNSEEN);
}

/* The tree passes sizes up before the blocks, and its inner ranks add steps from them. */
static void follows_schedules_that_extend_themselves(void **state)
{
    (void)state;
    struct layout *layout = layout_regular(4, 4, false, NULL);
    struct cost_model *model = cost_model_create();
    struct cost_question question = {algorithm_find(GATHERV, "binomial")->build,
                                     plain_shape(GATHERV, layout, 0),
                                     {.radix = 2},
                                     8,
                                     HUGE_VAL,
                                     SIZE_MAX,
                                     0};
    struct cost cost = cost_predict(model, &question);
    assert_int_equal(cost.outcome, COST_KNOWN);
    double hop = 2 * MESSAGE_OVERHEAD + SWITCH;
    assert_true(cost.seconds > 2 * hop && cost.seconds < 3 * hop);
    cost_model_destroy(model);
    layout_destroy(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_message),
                                       cmocka_unit_test(a_port_is_shared_and_works_both_ways),
                                       cmocka_unit_test(a_relay_waits_for_its_data),
                                       cmocka_unit_test(only_a_long_message_waits_for_its_receive),
                                       cmocka_unit_test(routes_follow_the_links),
                                       cmocka_unit_test(follows_schedules_that_extend_themselves),
                                       cmocka_unit_test(says_what_it_cannot_tell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
