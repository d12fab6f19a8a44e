/* Seeded random edits of the studio, made from the table of actions. Paths count from the studio's folder. Most are
 * valid; some name what is not there. */
#ifndef TESTS_SESSION_RANDOM_ACTIONS_H
#define TESTS_SESSION_RANDOM_ACTIONS_H

#include "session/actions.h"

u32 random_below(uint64_t *seed, u32 limit);
/* Any edit but those that open another scene or project, or make the picture large. */
const Action *random_edit(uint64_t *seed);
json_t *random_params(uint64_t *seed, const Action *action);

#endif
