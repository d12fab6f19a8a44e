/* Walks through the structured control flow of a module. Every call is inlined. */
#include "join.h"

#include <string.h>

enum { UNROLL_LIMIT = 256 };

/* The running function's cells hold its parameters, its result, one for OpPhi, and its variables. */
typedef struct {
    u32 first_cell, result_cell, phi_cell;
} Frame;

static void walk(Frame frame, u32 label);

/* glslang uses OpPhi only for && and ||, so a block has one at most, and that is a scalar. */
static void branch(Frame frame, u32 from, u32 to) {
    Instruction phi = after(definition_of(to));
    for (u32 i = 3; opcode_of(phi) == SpvOpPhi && i < length_of(phi); i += 2)
        if (phi[i + 1] == from) state.cells.at[frame.phi_cell] = values_of(phi[i])[0];
}

/* Each of these gives the block at which the lanes go on, or 0 if all have gone elsewhere. */
static u32 run_choice(Frame frame, u32 label, Instruction choice, u32 merge) {
    Value condition = values_of(choice[1])[0];
    if (is_constant(condition)) {
        u32 taken = choice[node_at(condition)->bits ? 2 : 3];
        branch(frame, label, taken);
        return taken;
    }
    if (!merge) { /* a loop's own test, whose second way leaves it */
        if (!join_at(choice[3])) fail("Only for and while loops are supported.");
        Value scope = program.scope, mask = program.mask;
        narrow_to(COMPUTE(NOT, condition));
        walk(frame, choice[3]);
        return_to_scope(scope);
        program.mask = mask;
        narrow_to(condition);
        return choice[2];
    }
    Join join;
    join_begin(&join, merge, frame.first_cell);
    for (u32 way = 0; way < 2; way++) {
        join_rewind(&join);
        narrow_to(way ? COMPUTE(NOT, condition) : condition);
        branch(frame, label, choice[2 + way]);
        walk(frame, choice[2 + way]);
    }
    return join_end(&join) ? merge : 0;
}

static u32 run_switch(Frame frame, Instruction choice, u32 merge) {
    Value is_default = constant(TYPE_BOOL, 1);
    Join join;
    join_begin(&join, merge, frame.first_cell);
    for (u32 word = 3; word <= length_of(choice); word += 2) {
        bool is_case = word < length_of(choice);
        join_rewind(&join);
        Value condition = is_case ? COMPUTE(EQUAL, values_of(choice[1])[0], integer(choice[word])) : is_default;
        is_default = COMPUTE(AND, is_default, COMPUTE(NOT, condition));
        narrow_to(condition);
        walk(frame, choice[is_case ? word + 1 : 2]);
    }
    return join_end(&join) ? merge : 0;
}

/* Says whether any lane can come back to the loop's header. */
static bool run_iteration(Frame frame, u32 header, Instruction loop) {
    Join back, next;
    join_begin(&back, header, frame.first_cell);
    join_begin(&next, loop[2], frame.first_cell);
    walk(frame, after(loop)[1]);
    if (join_end(&next)) walk(frame, loop[2]);
    return join_end(&back);
}

/* A cell that a loop changes, or its mask. */
typedef struct {
    bool changes, varies;
    Value variable, value; /* at the start of an iteration */
} Carried;

/* The mask comes after the cells. */
static Value *carried_place(const Join *exit, u32 i) {
    return i < exit->cell_count ? &state.cells.at[exit->first_cell + i] : &program.mask;
}

/* Walks the body on the guess that `carried` is right, and says whether it was. If not, the guess grows. */
static bool try_loop(Frame frame, u32 header, Instruction loop, const Join *exit, Carried *carried) {
    for (u32 i = 0; i <= exit->cell_count; i++)
        if (carried[i].changes)
            carried[i].variable = new_variable(exit->marker, *carried_place(exit, i), carried[i].varies);
    open_scope((Node){.operation = OP_LOOP});
    for (u32 i = 0; i <= exit->cell_count; i++) {
        if (carried[i].changes) *carried_place(exit, i) = append((Node){OP_COPY, .operands = {carried[i].variable}});
        carried[i].value = *carried_place(exit, i);
    }
    if (!run_iteration(frame, header, loop)) return true;
    bool was_right = true;
    for (u32 i = 0; i <= exit->cell_count; i++) {
        Value value = *carried_place(exit, i);
        if (value == carried[i].value) continue;
        bool varies = node_at(value)->varies;
        was_right &= carried[i].changes && (!varies || node_at(carried[i].value)->varies);
        if (was_right) append((Node){OP_ASSIGN, .operands = {carried[i].variable, value}});
        carried[i].changes = true;
        carried[i].varies |= varies;
    }
    append((Node){.operation = OP_CONTINUE});
    return was_right;
}

static u32 run_loop(Frame frame, u32 header, Instruction loop) {
    Join exit;
    join_begin(&exit, loop[1], frame.first_cell);
    if (loop[3] & SpvLoopControlUnrollMask) {
        for (u32 count = 0; run_iteration(frame, header, loop); count++)
            if (count == UNROLL_LIMIT) fail("A loop that is marked UNROLL has no small constant bound.");
    } else {
        Carried *carried;
        require(ALLOCATE(carried, exit.cell_count + 1, &failure));
        while (!try_loop(frame, header, loop, &exit, carried)) join_undo(&exit);
        free(carried);
    }
    return join_end(&exit) ? loop[1] : 0;
}

/* A function whose name begins with "wide_" is the device's. One with a result must depend only on its arguments. */
static void call_device(Instruction call, const char *name) {
    Value *result = bind_result(call);
    Layout layout = layout_of(call[1]);
    Node node = {.operation = layout.leaf_count ? OP_DEVICE_QUERY : OP_DEVICE_CALL, .name = name};
    for (u32 word = 4, count = 0; word < length_of(call); word++) {
        Pointer argument = state.ids[call[word]].pointer;
        for (u32 i = 0; i < layout_of(argument.type).leaf_count; i++) {
            if (count == OPERAND_LIMIT) fail("%s takes too much.", name);
            node.operands[count++] = state.cells.at[argument.offset + i];
        }
    }
    Value row = layout.leaf_count ? compute(node) : append(node);
    for (u32 i = 0; i < layout.leaf_count; i++)
        result[i] = bitcast(layout.leaves[i].type, compute((Node){OP_COMPONENT, .operands = {row}, .bits = i}));
}

static void copy_cells(Pointer to, Pointer from) {
    memcpy(state.cells.at + to.offset, state.cells.at + from.offset, layout_of(to.type).leaf_count * sizeof(Value));
}

/* Its parameters are on the stack from `first_cell`. Gives the cell at which its result then begins. */
static u32 run_body(u32 first_cell, u32 result_type, u32 label) {
    Frame frame = {.first_cell = first_cell, .result_cell = push_cells(result_type).offset};
    Join end;
    join_begin(&end, 0, frame.result_cell);
    frame.phi_cell = (u32)state.cells.count;
    PUSH(&state.cells, undefined(TYPE_BOOL));
    walk(frame, label);
    join_end(&end);
    return frame.result_cell;
}

/* glslang passes each argument as a pointer to a variable that only this call uses, or else a const one by value. */
static void call_function(Instruction call) {
    u32 first_cell = (u32)state.cells.count;
    Instruction at = after(definition_of(call[3]));
    for (u32 word = 4; word < length_of(call); word++, at = after(at)) {
        const Binding *given = &state.ids[call[word]];
        if (given->values) {
            memcpy(bind_result(at), given->values, given->count * sizeof(Value));
        } else {
            declare_variable(at);
            copy_cells(state.ids[at[2]].pointer, given->pointer);
        }
    }
    u32 result_cell = run_body(first_cell, call[1], at[1]);
    memcpy(bind_result(call), state.cells.at + result_cell, layout_of(call[1]).leaf_count * sizeof(Value));
    state.cells.count = first_cell;
}

static void run_call(Instruction call) {
    constexpr char DEVICE_PREFIX[] = "wide_";
    const char *name = name_of(call[3]);
    if (strncmp(name, DEVICE_PREFIX, sizeof DEVICE_PREFIX - 1) == 0)
        call_device(call, name);
    else
        call_function(call);
}

static u32 run_block(Frame frame, u32 label) {
    for (Instruction at = after(definition_of(label));; at = after(at)) {
        switch (opcode_of(at)) {
        case SpvOpPhi: bind_result(at)[0] = state.cells.at[frame.phi_cell]; break;
        case SpvOpFunctionCall: run_call(at); break;
        case SpvOpBranch: branch(frame, label, at[1]); return at[1];
        case SpvOpBranchConditional: return run_choice(frame, label, at, 0);
        case SpvOpSelectionMerge:
            return opcode_of(after(at)) == SpvOpSwitch ? run_switch(frame, after(at), at[1])
                                                       : run_choice(frame, label, after(at), at[1]);
        case SpvOpLoopMerge: return run_loop(frame, label, at);
        case SpvOpReturnValue:
            memcpy(state.cells.at + frame.result_cell, values_of(at[1]), state.ids[at[1]].count * sizeof(Value));
            [[fallthrough]];
        case SpvOpReturn: join_arrive(join_at(0)); return 0;
        case SpvOpUnreachable: return 0;
        default:
            if (!run_memory(at)) run_arithmetic(at);
        }
    }
}

/* Runs blocks until the lanes have arrived at a join. */
static void walk(Frame frame, u32 label) {
    while (label && !join_at(label)) label = run_block(frame, label);
    if (label) join_arrive(join_at(label));
}

void run_module(void) {
    require(ALLOCATE(state.ids, module_id_count(), &failure) && ARRAY_RESERVE(&state.cells, 1, &failure));
    for (Instruction at = module_start(); opcode_of(at) != SpvOpFunction; at = after(at)) {
        if (opcode_of(at) == SpvOpVariable) declare_variable(at);
        if (opcode_of(at) >= SpvOpConstantTrue && opcode_of(at) <= SpvOpConstantComposite) run_arithmetic(at);
    }
    Instruction entry = definition_of(module_entry_point());
    run_body((u32)state.cells.count, entry[1], after(entry)[1]);
}
