/* Has no MPI. It is linked with mocks/serial.c, or else loads that privately, as Python would. */
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    int (*solve)(void) = (int (*)(void))dlsym(dlopen("./serial.so", RTLD_LAZY), "solve");
    return !solve || printf("%d\n", solve()) < 0;
}
