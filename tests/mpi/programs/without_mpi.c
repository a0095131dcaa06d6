/* Uses MPI if the process has one, as some libraries do. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *count, char ***words) __attribute__((weak));

int main(void)
{
    return puts(MPI_Init || dlsym(RTLD_DEFAULT, "MPI_Barrier") || !dlerror() ? "found MPI"
                                                                             : "no MPI") < 0;
}
