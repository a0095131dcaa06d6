/* Checks every kernel against the oracle, at every level that this CPU runs. It needs nothing but
 * libc, so it also runs cross-compiled under an emulator.
 *
 * every_kernel [LEVEL] checks just that level, and fails unless it is the CPU's best. */
#include "terms.h"

#include "base/arithmetic.h"
#include "kernels/accumulator.h"
#include "kernels/copy.h"
#include "unusual_environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MOST_OPERANDS 9
#define ROOM (64 * KIB)
#define MARGIN 64
#define UNTOUCHED 0xa5

static const char *const level_names[] = {
    [SIMD_SCALAR] = "scalar", [SIMD_NEON] = "neon", [SIMD_AVX2] = "avx2", [SIMD_AVX512] = "avx512"};

/* Each room is a buffer between unreadable pages. The last is for results. */
static char *rooms[MOST_OPERANDS + 1];
static _Alignas(16) char values[MOST_OPERANDS * ROOM], right[ROOM];
static uint64_t seed = 1;
static int failures;

static void make_rooms(void)
{
    char *all =
        mmap(NULL, (2 * LENGTH(rooms) + 1) * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < LENGTH(rooms); i++) {
        rooms[i] = all + (2 * i + 1) * ROOM;
        if (all == MAP_FAILED || mprotect(rooms[i], ROOM, PROT_READ | PROT_WRITE) != 0)
            abort();
    }
}

/* Returns a random place for `bytes` in a room: against one of its ends, or less than 64 bytes from
 * one. */
static char *place(size_t room, size_t bytes)
{
    uint64_t dice = random_next(&seed);
    size_t gap = dice & 1 ? (dice >> 8) % 64 : 0;
    return rooms[room] + (dice & 2 ? gap : ROOM - bytes - gap);
}

struct probe {
    const char *name;
    enum element element;
    size_t operand_count, count; /* of the arrays in `values`, whose result is in `right` */
    combine_kernel *combine;
    fold_kernel *fold;
};

/* Runs the kernel on `count` elements from `first`, into an input or apart. */
static bool run_once(const struct probe *probe, size_t first, size_t count)
{
    size_t size = oracle_size(probe->element), bytes = count * size;
    size_t target =
        random_next(&seed) % 2 ? random_next(&seed) % probe->operand_count : MOST_OPERANDS;
    char *out = place(target, bytes), *low = rooms[target], *high = low + ROOM;
    low = out - low > MARGIN ? out - MARGIN : low;
    high = high - (out + bytes) > MARGIN ? out + bytes + MARGIN : high;
    memset(low, UNTOUCHED, (size_t)(high - low));

    const void *inputs[MOST_OPERANDS] = {0};
    for (size_t operand = 0; operand < probe->operand_count; operand++)
        inputs[operand] = memcpy(operand == target ? out : place(operand, bytes),
                                 values + (operand * probe->count + first) * size, bytes);
    if (probe->combine)
        probe->combine(out, inputs[0], inputs[1], count);
    else
        probe->fold(out, inputs, probe->operand_count, count);

    for (char *at = low; at < high; at++)
        if ((at < out || at >= out + bytes) && (unsigned char)*at != UNTOUCHED) {
            fprintf(stderr, "%s, element %d: wrote outside %zu results\n", probe->name,
                    probe->element, count);
            return false;
        }
    return same_elements(out, right + first * size, count, size, "%s, element %d, %zu operands",
                         probe->name, probe->element, probe->operand_count);
}

static void run(const struct probe *probe)
{
    bool passed = run_once(probe, 0, probe->count);
    for (size_t count = 0; passed && count <= 130; count++)
        passed = run_once(probe, random_next(&seed) % (probe->count - count), count);
    failures += !passed;
}

static void check_combine(enum operation operation, enum element element)
{
    char name[32];
    snprintf(name, sizeof name, "operation %d", operation);
    struct probe probe = {name, element, 2, 1500, .combine = kernel_combine(operation, element)};
    if (!probe.combine != !oracle_defines(operation, element)) {
        fprintf(stderr, "%s, element %d: a kernel too many or too few\n", name, element);
        failures++;
    } else if (probe.combine) {
        char *second = values + probe.count * oracle_size(element);
        oracle_fill_wild(element, values, 2 * probe.count, &seed);
        /* The oracle gets the operands in the opposite order, since the kernels promise to
         * commute. */
        oracle_combine(operation, element, right, second, values, probe.count);
        run(&probe);
    }
}

static void check_wide_sum(enum element element, size_t operand_count)
{
    struct probe probe = {"wide sum", element, operand_count, 3000,
                          .fold = kernel_wide_sum(element)};
    const void *inputs[MOST_OPERANDS];
    for (size_t operand = 0; operand < operand_count; operand++)
        inputs[operand] = values + 2 * operand * probe.count;
    oracle_fill_wild(element, values, operand_count * probe.count, &seed);
    oracle_wide_sum(element, right, inputs, operand_count, probe.count);
    run(&probe);
}

/* The accumulator is the oracle here; test_exact_sums.c checks it against MPFR. */
static void check_exact_sum(enum element element, size_t operand_count, enum hardship hardship)
{
    struct probe probe = {"exact sum", element, operand_count, 300,
                          .fold = kernel_exact_sum(element)};
    size_t size = oracle_size(element);
    terms_fill(hardship, element, values, operand_count, probe.count, &seed);
    for (size_t i = 0; i < probe.count; i++) {
        struct accumulator sum = {0};
        for (size_t operand = 0; operand < operand_count; operand++)
            accumulator_add(
                &sum, (double)oracle_read(element, values + (operand * probe.count + i) * size));
        oracle_write(element, right + i * size,
                     element == ELEMENT_FLOAT ? accumulator_round_float(&sum)
                                              : accumulator_round(&sum));
    }
    run(&probe);

    unusual_environment_enter();
    failures += !run_once(&probe, 0, probe.count);
    failures += !unusual_environment_leave();
}

static void stream(void *out, const void *const *inputs, size_t operand_count, size_t count)
{
    if (out != inputs[operand_count - 1])
        kernel_stream(out, inputs[operand_count - 1], count,
                      count % 2 ? (char *)out + count : NULL);
}

static void copy(void *out, const void *const *inputs, size_t operand_count, size_t count)
{
    copy_bytes(out, inputs[operand_count - 1], count);
}

static void check_copy(const char *name, fold_kernel *kernel)
{
    struct probe probe = {name, ELEMENT_UINT8, 1, 20000, .fold = kernel};
    oracle_fill_wild(probe.element, values, probe.count, &seed);
    memcpy(right, values, probe.count);
    for (int i = 0; i < 20; i++)
        run(&probe);
}

/* The target's rows go backwards every other time, and the gaps between them must stay. */
static void check_rows(size_t bytes, bool streams)
{
    size_t count = 1 + random_next(&seed) % 9;
    size_t to_step = bytes + random_next(&seed) % 70, from_step = bytes + random_next(&seed) % 70;
    size_t span = (count - 1) * to_step + bytes, from_span = (count - 1) * from_step + bytes;
    char *to = memset(place(0, span), UNTOUCHED, span);
    const char *from = memcpy(place(1, from_span), values, from_span);
    bool backwards = random_next(&seed) % 2;
    memset(right, UNTOUCHED, span);
    for (size_t row = 0; row < count; row++)
        memcpy(right + (backwards ? count - 1 - row : row) * to_step, from + row * from_step,
               bytes);
    struct rows rows = {backwards ? to + span - bytes : to,
                        from,
                        backwards ? -(ptrdiff_t)to_step : (ptrdiff_t)to_step,
                        (ptrdiff_t)from_step,
                        bytes,
                        count,
                        0,
                        0,
                        0};
    kernel_copy_rows(&rows, streams);
    kernel_fence();
    failures += !same_elements(to, right, span, 1, "rows of %zu bytes", bytes);
}

static void check_level(void)
{
    for (enum element element = 0; element < ELEMENTS; element++)
        for (enum operation operation = 0; operation < OPERATIONS; operation++)
            check_combine(operation, element);
    for (size_t operand_count = 1; operand_count <= MOST_OPERANDS; operand_count++) {
        check_wide_sum(ELEMENT_FLOAT16, operand_count);
        check_wide_sum(ELEMENT_BFLOAT16, operand_count);
        for (enum hardship hardship = 0; hardship < HARDSHIPS; hardship++) {
            check_exact_sum(ELEMENT_FLOAT, operand_count, hardship);
            check_exact_sum(ELEMENT_DOUBLE, operand_count, hardship);
        }
    }
    check_copy("stream", stream);
    check_copy("copy", copy);
    for (size_t bytes = 1; bytes < 6000; bytes += 1 + bytes / 100) {
        check_rows(bytes, false);
        check_rows(bytes, true);
    }
}

int main(int argc, char **argv)
{
    enum simd best = kernels_select(SIMD_BEST);
    if (argc > 1 && strcmp(argv[1], level_names[best]) != 0) {
        fprintf(stderr, "the best level is %s, not %s\n", level_names[best], argv[1]);
        return 1;
    }
    make_rooms();
    for (enum simd level = argc > 1 ? best : SIMD_SCALAR; level <= best; level++)
        if (kernels_select(level) == level) {
            fprintf(stderr, "checking %s\n", level_names[level]);
            check_level();
        }
    return failures > 0;
}
