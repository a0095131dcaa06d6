/* Preloaded, this imitates a system that lets no process trace another. */
#include <errno.h>

long ptrace(void);

long ptrace(void)
{
    errno = EPERM;
    return -1;
}
