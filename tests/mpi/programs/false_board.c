/* Publishes status tables of random bytes, some of them truncated, for check-status to test `choir
 * status` on. It then prints "ready" and waits for the end of its input. */
#include "base/arithmetic.h"
#include "diagnosis/status_table.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    static struct status_table table;
    for (uint64_t seed = 0; seed < 40; seed++) {
        for (size_t word = 0; word < sizeof table / 8; word++) {
            uint64_t bits = scramble(seed << 32 | word);
            memcpy((char *)&table + 8 * word, &bits, 8);
        }
        table.head.format = seed % 8 ? STATUS_TABLE_FORMAT : table.head.format;
        table.head.rows_used = seed % 4 ? 50 : table.head.rows_used;
        size_t bytes = seed % 5 ? sizeof table : 8 * seed;
        if (write(memfd_create(STATUS_TABLE_NAME, 0), &table, bytes) != (ssize_t)bytes)
            return 1;
    }
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
