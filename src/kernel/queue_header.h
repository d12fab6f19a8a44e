/* How a queue says how long it is, to kernels and to the device that launches them. */
#ifndef KERNEL_QUEUE_HEADER_H
#define KERNEL_QUEUE_HEADER_H

#include "math/lang.h"

/* Threads in a GPU's workgroup, for a kernel that runs over a list. */
CONST u32 LIST_GROUP_SIZE = 64u;

/* The words of a queue's header. Each count is followed by two ones, so that a GPU can launch from it. */
CONST u32 HEADER_GROUP_COUNT = 0u;
CONST u32 HEADER_CURSOR = 3u; /* the next entry to hand out, for a tracer that refills its lanes */
CONST u32 HEADER_ENTRY_COUNT = 4u;
CONST u32 HEADER_SIZE = 8u;

#endif
