/* Writes the wide program as C. */
#ifndef WIDEN_PRINT_H
#define WIDEN_PRINT_H

/* To standard output, as a WideKernel of device/cpu/wide/lanes.h. Only what has an effect is written. */
void print_program(const char *name);

#endif
