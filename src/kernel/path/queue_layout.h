/* The queues of a wave. Round r shades path queue r, or the wave's pixels if r is 0, and fills path queue r + 1 and
 * shadow queue r. Shadow rays that cross glass go on to work list r. */
#ifndef KERNEL_PATH_QUEUE_LAYOUT_H
#define KERNEL_PATH_QUEUE_LAYOUT_H

#include "math/lang.h"

CONST u32 GROUP_SIZE = 64u;  /* threads in a GPU's workgroup */
CONST u32 ROUND_LIMIT = 28u; /* that have headers; later ones use those from 1 again */

CONST u32 QUEUE_PATHS = 0u;
CONST u32 QUEUE_SHADOWS = 1u;
CONST u32 QUEUE_WORK = 2u;
CONST u32 QUEUE_KIND_COUNT = 3u;

/* Pass.target while ReSTIR's visibility rays are traced: one that is stopped clears its slot in shift Pass.source. */
CONST u32 SHADOWS_VETO = NONE;

/* The words of a queue's header. Each count is followed by two ones, so that a GPU can launch from it. */
CONST u32 HEADER_GROUP_COUNT = 0u;
CONST u32 HEADER_CURSOR = 3u; /* the next entry to hand out, for a tracer that refills its lanes */
CONST u32 HEADER_ENTRY_COUNT = 4u;
CONST u32 HEADER_SIZE = 8u;

KERNEL_FN u32 queue_header(u32 kind, u32 stage) { return (stage * QUEUE_KIND_COUNT + kind) * HEADER_SIZE; }

/* The planes of FrameData.queues, each of FrameData.queue_capacity entries. Rounds take the two path states in turn. */
CONST u32 PATH_PLANE_COUNT = 5u;
CONST u32 QUEUE_PLANE_HITS = 10u;
CONST u32 QUEUE_PLANE_SHADOWS = 11u; /* three planes */
CONST u32 QUEUE_PLANE_WORK = 14u;    /* x: the work list; y: the media of each shadow ray */
CONST u32 QUEUE_PLANE_COUNT = 15u;

#endif
