/* What the walk through a module knows at one point: the value of each id, and of each local variable. */
#ifndef WIDEN_STATE_H
#define WIDEN_STATE_H

#include "module.h"

typedef struct {
    u32 type;    /* that it points to */
    Value base;  /* an address; none for a local variable */
    u32 offset;  /* in bytes from there, or the variable's first cell */
    Value index; /* that is not constant, or none */
    u32 scale;   /* the bytes or cells in a step of the index */
    u32 count;   /* of the steps that a local index can take */
    bool is_read_only;
} Pointer;

typedef struct {
    Value *values; /* one for each leaf of its type */
    u32 type, count;
    Pointer pointer; /* if `values` is NULL */
} Binding;

typedef struct {
    Binding *ids;
    ARRAY(Value) cells; /* the stack of local variables, scalar by scalar */
} State;

extern State state;

/* Gives the values of an instruction's result, to be filled. */
Value *bind_result(Instruction instruction);
static inline const Value *values_of(u32 id) { return state.ids[id].values; }
/* A scalar stands for each component of a vector. */
static inline Value component_of(u32 id, u32 i) { return values_of(id)[state.ids[id].count > 1 ? i : 0]; }

/* Says whether it was an instruction of this kind. */
bool run_memory(Instruction instruction);
/* Any other that has a result. */
void run_arithmetic(Instruction instruction);

/* A new local variable, on top of the stack. */
Pointer push_cells(u32 type);
/* Gives an OpVariable or an OpFunctionParameter its storage. */
void declare_variable(Instruction instruction);

/* Runs the entry point, with all that it calls. */
void run_module(void);

#endif
