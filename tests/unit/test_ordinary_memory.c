/* Tests which addresses is_ordinary_memory() is sure are not a GPU's. */
#include "os/ordinary_memory.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    STACK_BYTES = 1 << 20
};

static char *mapped; /* a stack, and above it what could be a GPU's memory */
static bool mapped_is_ordinary;

static void *own_stack_is_ordinary(void *yes)
{
    return is_ordinary_memory((char *)__builtin_dwarf_cfa() + 1) ? yes : NULL;
}

static void the_heap_stacks_and_static_data_are_ordinary(void **state)
{
    assert_true(is_ordinary_memory(&mapped));
    assert_true(is_ordinary_memory(sbrk(4096)));
    assert_false(is_ordinary_memory(sbrk(0)));
    assert_non_null(own_stack_is_ordinary(state));
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, own_stack_is_ordinary, state);
    pthread_join(thread, &result);
    assert_non_null(result);
}

static void look_above_the_stack(void)
{
    mapped_is_ordinary = is_ordinary_memory(mapped + STACK_BYTES);
}

static void a_mapping_is_not_even_from_a_user_level_thread(void **state)
{
    (void)state;
    mapped =
        mmap(NULL, STACK_BYTES + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_false(is_ordinary_memory(mapped));
    assert_false(is_ordinary_memory(NULL));
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = mapped, .ss_size = STACK_BYTES};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, look_above_the_stack, 0);
    mapped_is_ordinary = true;
    swapcontext(&caller, &coroutine);
    assert_false(mapped_is_ordinary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_stacks_and_static_data_are_ordinary),
        cmocka_unit_test(a_mapping_is_not_even_from_a_user_level_thread),
    };
    ordinary_memory_find();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
