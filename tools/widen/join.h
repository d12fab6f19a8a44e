/* Where lanes that took different ways meet again: the end of a choice, of a loop or of a function.
 *
 * Each way is walked in turn, under the mask of its lanes, and then *arrives*. A cell that the ways leave different
 * becomes a variable, into which each way blends its own lanes. */
#ifndef WIDEN_JOIN_H
#define WIDEN_JOIN_H

#include "state.h"

typedef struct Join {
    struct Join *outer;
    u32 label; /* of the block that it stands before; 0 for a function's return */
    u32 first_cell, cell_count;
    Value *before; /* those cells when it began */
    Value marker, mask;
    size_t first_arrival;
} Join;

/* Makes it the innermost. It covers the cells from `first_cell` to the top of the stack. */
void join_begin(Join *join, u32 label, u32 first_cell);
/* Within the running function. NULL if there is none. */
Join *join_at(u32 label);
void join_arrive(Join *join);
/* Puts the cells, the mask and the scope back to how they were when it began, for the next way. */
void join_rewind(const Join *join);
/* Forgets all that has been added to the program since it began. */
void join_undo(const Join *join);
/* Goes on with the lanes that have arrived. False if none can. */
bool join_end(Join *join);

/* Goes on with the lanes for which the condition holds. */
void narrow_to(Value condition);
/* One that is written after the node `place`. */
Value new_variable(Value place, Value first_value, bool varies);

#endif
