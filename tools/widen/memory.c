/* Variables, pointers, loads and stores. Local variables never reach the program: their cells just name values. */
#include "state.h"

enum { ROW_WORDS = 4, ROW_BYTES = ROW_WORDS * sizeof(u32) };

State state;

Value *bind_result(Instruction instruction) {
    Binding *binding = &state.ids[instruction[2]];
    binding->type = instruction[1];
    binding->count = layout_of(binding->type).leaf_count;
    if (!binding->values) require(ALLOCATE(binding->values, binding->count, &failure));
    return binding->values;
}

Pointer push_cells(u32 type) {
    Pointer pointer = {.type = type, .offset = (u32)state.cells.count};
    Layout layout = layout_of(type);
    for (u32 i = 0; i < layout.leaf_count; i++) {
        Value value = undefined(layout.leaves[i].type);
        PUSH(&state.cells, value);
    }
    return pointer;
}

static Value address_in(SpvStorageClass storage, u32 type) {
    if (storage == SpvStorageClassPushConstant) return COMPUTE(ARGUMENTS);
    if (storage == SpvStorageClassUniform) return COMPUTE(PARAMETERS);
    if (storage != SpvStorageClassWorkgroup) fail("Storage class %u is not supported.", storage);
    Value address = compute((Node){.operation = OP_SHARED, .bits = program.shared_bytes});
    program.shared_bytes += layout_of(type).leaf_count * (u32)sizeof(u32) + ROW_BYTES;
    return address;
}

void declare_variable(Instruction instruction) {
    Instruction pointer_type = definition_of(instruction[1]);
    u32 id = instruction[2], storage = pointer_type[2], type = pointer_type[3];
    Pointer *pointer = &state.ids[id].pointer;
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassInput) {
        *pointer = (Pointer){type, address_in(storage, type), .is_read_only = storage != SpvStorageClassWorkgroup};
        return;
    }
    *pointer = push_cells(type);
    Value *cells = &state.cells.at[pointer->offset];
    for (u32 i = 0; length_of(instruction) > 4 && i < state.ids[instruction[4]].count; i++)
        cells[i] = values_of(instruction[4])[i]; /* its initialiser */
    u32 built_in = decoration_of(id, NONE, SpvDecorationBuiltIn);
    if (built_in == SpvBuiltInLocalInvocationIndex) {
        cells[0] = COMPUTE(LANE);
    } else if (built_in == SpvBuiltInWorkgroupId) {
        cells[0] = COMPUTE(FIRST_X);
        cells[1] = COMPUTE(FIRST_Y);
    } else if (built_in != NONE) {
        fail("%s is not supported.", name_of(id));
    }
}

static Pointer pointer_of(u32 id) {
    const Binding *binding = &state.ids[id];
    return binding->values ? (Pointer){.type = definition_of(binding->type)[3], .base = binding->values[0]}
                           : binding->pointer;
}

/* An index into memory counts in the largest unit, up to a row, that divides every stride on the way. */
static Pointer index_memory(Pointer pointer, Value index, u32 stride) {
    u32 scale = min(stride & -stride, pointer.index ? pointer.scale : (u32)ROW_BYTES);
    index = COMPUTE(MULTIPLY, index, integer(stride / scale));
    if (pointer.index) index = COMPUTE(ADD, index, COMPUTE(MULTIPLY, pointer.index, integer(pointer.scale / scale)));
    pointer.index = index;
    pointer.scale = scale;
    return pointer;
}

static Pointer step_into(Pointer pointer, Value index) {
    u32 outer = pointer.type, number = is_constant(index) ? node_at(index)->bits : 1;
    Part part = part_of(outer, number);
    pointer.type = part.type;
    if (is_constant(index)) {
        pointer.offset += pointer.base ? part.offset : part.first_leaf;
        pointer.is_read_only |= decoration_of(outer, number, SpvDecorationNonWritable) != NONE;
        return pointer;
    }
    if (pointer.base) return index_memory(pointer, index, part.offset);
    if (pointer.index) fail("A local variable can have only one index that is not constant.");
    pointer.index = index;
    pointer.scale = part.first_leaf;
    pointer.count = layout_of(outer).leaf_count / part.first_leaf;
    return pointer;
}

static Value load_cell(Pointer pointer, u32 leaf) {
    const Value *cells = &state.cells.at[pointer.offset + leaf];
    Value value = cells[0];
    for (u32 i = 1; i < pointer.count; i++)
        value = COMPUTE(SELECT, COMPUTE(EQUAL, pointer.index, integer(i)), cells[i * pointer.scale], value);
    return value;
}

static void store_cell(Pointer pointer, u32 leaf, Value value) {
    Value *cells = &state.cells.at[pointer.offset + leaf];
    if (!pointer.index) cells[0] = value;
    for (u32 i = 0; i < pointer.count; i++)
        cells[i * pointer.scale] =
            COMPUTE(SELECT, COMPUTE(EQUAL, pointer.index, integer(i)), value, cells[i * pointer.scale]);
}

static Node access(Operation operation, Pointer pointer, u32 offset) {
    return (Node){.operation = operation,
                  .operands = {pointer.base, pointer.index ? pointer.index : integer(0)},
                  .bits = offset,
                  .scale = pointer.scale};
}

/* What no kernel writes is loaded once. */
static Value add_load(Pointer pointer, Node node) { return pointer.is_read_only ? compute(node) : append(node); }

static Value load_uniform(Pointer pointer, Leaf leaf) {
    Operation base = node_at(pointer.base)->operation;
    bool is_fixed = !pointer.index && (base == OP_ARGUMENTS || base == OP_PARAMETERS);
    Node node = access(is_fixed ? OP_FIXED_LOAD : OP_LOAD, pointer, pointer.offset + leaf.offset);
    node.type = leaf.type;
    return add_load(pointer, node);
}

/* Each lane loads the whole row that holds a word, which is far quicker than a gather for each word. */
static void load_rows(Pointer pointer, Layout layout, Value *values) {
    Value row = 0;
    for (u32 i = 0; i < layout.leaf_count; i++) {
        u32 offset = pointer.offset + layout.leaves[i].offset, start = offset & -pointer.scale;
        if (!row || node_at(row)->bits != start) row = add_load(pointer, access(OP_LOAD_ROW, pointer, start));
        Value word = compute(
            (Node){.operation = OP_COMPONENT, .operands = {row}, .bits = (offset - start) / sizeof(u32), .place = row});
        values[i] = bitcast(layout.leaves[i].type, word);
    }
}

static void load(Pointer pointer, Value *values) {
    Layout layout = layout_of(pointer.type);
    if (pointer.base && node_at(pointer.index)->varies) {
        load_rows(pointer, layout, values);
        return;
    }
    for (u32 i = 0; i < layout.leaf_count; i++)
        values[i] = pointer.base ? load_uniform(pointer, layout.leaves[i]) : load_cell(pointer, i);
}

static bool lie_together(Layout layout, u32 first, u32 count) {
    return first + count <= layout.leaf_count &&
           layout.leaves[first + count - 1].offset == layout.leaves[first].offset + (count - 1) * sizeof(u32);
}

static void store(Pointer pointer, const Value *values) {
    Layout layout = layout_of(pointer.type);
    for (u32 i = 0; !pointer.base && i < layout.leaf_count; i++) store_cell(pointer, i, values[i]);
    for (u32 i = 0; pointer.base && i < layout.leaf_count;) {
        u32 count = ROW_WORDS;
        while (!lie_together(layout, i, count)) count /= 2;
        Node node = access(OP_STORE, pointer, pointer.offset + layout.leaves[i].offset);
        for (u32 word = 0; word < count; word++) node.operands[2 + word] = bitcast(TYPE_U32, values[i++]);
        append(node);
    }
}

static void run_atomic(Instruction instruction, Operation operation) {
    Pointer pointer = pointer_of(instruction[3]);
    Node node = access(operation, pointer, pointer.offset);
    node.operands[2] = values_of(instruction[6])[0];
    bind_result(instruction)[0] = append(node);
}

bool run_memory(Instruction instruction) {
    switch (opcode_of(instruction)) {
    case SpvOpVariable: declare_variable(instruction); return true;
    case SpvOpLoad: load(pointer_of(instruction[3]), bind_result(instruction)); return true;
    case SpvOpStore: store(pointer_of(instruction[1]), values_of(instruction[2])); return true;
    case SpvOpAtomicIAdd: run_atomic(instruction, OP_ATOMIC_ADD); return true;
    case SpvOpAtomicUMax: run_atomic(instruction, OP_ATOMIC_MAX); return true;
    case SpvOpLifetimeStart: { /* device/cpu/wide/prelude.glsl */
        Pointer pointer = pointer_of(instruction[1]);
        append(access(OP_PREFETCH, pointer, pointer.offset));
        return true;
    }
    case SpvOpControlBarrier: return true; /* a group is one set of lanes, which go in step */
    case SpvOpAccessChain: {
        Pointer pointer = pointer_of(instruction[3]);
        for (u32 i = 4; i < length_of(instruction); i++) pointer = step_into(pointer, values_of(instruction[i])[0]);
        state.ids[instruction[2]].pointer = pointer;
        return true;
    }
    default: return false;
    }
}
