/* widen NAME KERNEL.spv > KERNEL.c
 *
 * Turns a kernel into C that runs several of its threads at once, one in each lane of the processor's vectors, as ISPC
 * does (Pharr and Mark 2012). It walks through the SPIR-V as if it were running it, and so inlines every call and takes
 * every struct apart. A branch becomes a mask of the lanes that take it, and what all lanes agree on stays scalar. */
#include "print.h"
#include "state.h"

#include <stdarg.h>
#include <stdio.h>

Error failure;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments);
    fputs("widen: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
    if (count != 3) fail("Give a name and a SPIR-V file.");
    module_read(arguments[2]);
    program_start();
    run_module();
    print_program(arguments[1]);
    if (fflush(stdout) != 0 || ferror(stdout)) fail("Cannot write the result.");
    return EXIT_SUCCESS;
}
