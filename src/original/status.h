/* The fields of get_state and get_stats that only its clients ask for. Each function takes the result, and gives it
 * with those fields added; NULL if it is NULL or memory runs out. */
#ifndef ORIGINAL_STATUS_H
#define ORIGINAL_STATUS_H

#include "base/json/values.h"
#include "render/stats.h"

json_t *original_extend_state(json_t *state, const Settings *settings, const RenderStats *stats);
json_t *original_extend_stats(json_t *result, const Settings *settings, const RenderStats *stats);

/* Its heap that ReSTIR's passes share. Here all passes share one, which counts in the ReSTIR modes. */
size_t original_alias_heap_bytes(const RenderStats *stats);

#endif
