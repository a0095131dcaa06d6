/* A program without MPI that uses the stand-ins of mocks/serial.c. It is linked with those, or else
 * loads them privately, as Python would. Between two solves it runs the `main` of the library that
 * its argument names, if any. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int (*solve)(void) = (int (*)(void))dlsym(dlopen("./serial.so", RTLD_LAZY), "solve");
    int first = solve ? solve() : 0;
    int (*other)(int, char **) = argc > 1 ? dlsym(dlopen(argv[1], RTLD_NOW), "main") : NULL;
    return !solve || (other && other(1, argv)) || solve() != first || printf("%d\n", first) < 0;
}
