#include "module.h"

#include "base/file.h"

#include <string.h>

enum { HEADER_WORDS = 5, ID_BOUND_WORD = 3 };

typedef struct {
    u32 member, kind, value;
} Decoration;

typedef struct {
    Instruction definition;
    const char *name;
    ARRAY(Decoration) decorations;
    Layout layout;
} IdFacts;

static Bytes file;
static IdFacts *ids;
static u32 entry_point;

/* Only for the kinds of instruction that others refer to by more than their value. */
static u32 defined_id(Instruction instruction) {
    SpvOp opcode = opcode_of(instruction);
    if ((opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeFunction) || opcode == SpvOpLabel) return instruction[1];
    return opcode == SpvOpConstant || opcode == SpvOpFunction ? instruction[2] : 0;
}

static void index_instruction(Instruction instruction) {
    SpvOp opcode = opcode_of(instruction);
    ids[defined_id(instruction)].definition = instruction;
    if (opcode == SpvOpEntryPoint) entry_point = instruction[2];
    if (opcode == SpvOpName) ids[instruction[1]].name = (const char *)(instruction + 2);
    if (opcode != SpvOpDecorate && opcode != SpvOpMemberDecorate) return;
    u32 kind = opcode == SpvOpDecorate ? 2 : 3;
    PUSH(&ids[instruction[1]].decorations,
         (Decoration){opcode == SpvOpDecorate ? NONE : instruction[2], instruction[kind],
                      length_of(instruction) > kind + 1 ? instruction[kind + 1] : 1});
}

void module_read(const char *path) {
    require(file_read(path, NULL, SIZE_MAX, &file, &failure));
    const u32 *words = (const u32 *)file.at;
    if (file.size < HEADER_WORDS * sizeof(u32) || words[0] != SpvMagicNumber) fail("%s is not SPIR-V.", path);
    require(ALLOCATE(ids, module_id_count(), &failure));
    Instruction end = (Instruction)(file.at + file.size);
    for (Instruction at = module_start(); at < end; at = after(at)) index_instruction(at);
}

Instruction module_start(void) { return (const u32 *)file.at + HEADER_WORDS; }
u32 module_entry_point(void) { return entry_point; }
u32 module_id_count(void) { return ((const u32 *)file.at)[ID_BOUND_WORD]; }
Instruction definition_of(u32 id) { return ids[id].definition; }
const char *name_of(u32 id) { return ids[id].name ? ids[id].name : ""; }

u32 decoration_of(u32 id, u32 member, SpvDecoration decoration) {
    for (size_t i = 0; i < ids[id].decorations.count; i++) {
        Decoration found = ids[id].decorations.at[i];
        if (found.member == member && found.kind == decoration) return found.value;
    }
    return NONE;
}

Part part_of(u32 type, u32 index) {
    Instruction definition = definition_of(type);
    bool is_struct = opcode_of(definition) == SpvOpTypeStruct;
    Part part = {.type = definition[is_struct ? 2 + index : 2]};
    if (!is_struct) part.first_leaf = index * layout_of(part.type).leaf_count;
    for (u32 i = 0; is_struct && i < index; i++) part.first_leaf += layout_of(definition[2 + i]).leaf_count;
    u32 given = is_struct ? decoration_of(type, index, SpvDecorationOffset)
                          : decoration_of(type, NONE, SpvDecorationArrayStride);
    part.offset = given == NONE ? part.first_leaf * (u32)sizeof(u32) : is_struct ? given : index * given;
    return part;
}

static u32 part_count(Instruction type) {
    switch (opcode_of(type)) {
    case SpvOpTypeVector: return type[3];
    case SpvOpTypeArray: return definition_of(type[3])[3];
    case SpvOpTypeStruct: return length_of(type) - 2;
    default: return 0;
    }
}

Layout layout_of(u32 type) {
    if (ids[type].layout.leaves) return ids[type].layout;
    Instruction definition = definition_of(type);
    ARRAY(Leaf) leaves = {};
    switch (opcode_of(definition)) {
    case SpvOpTypeBool: PUSH(&leaves, (Leaf){.type = TYPE_BOOL}); break;
    case SpvOpTypeInt: PUSH(&leaves, (Leaf){.type = TYPE_U32}); break;
    case SpvOpTypeFloat: PUSH(&leaves, (Leaf){.type = TYPE_F32}); break;
    case SpvOpTypePointer: PUSH(&leaves, (Leaf){.type = TYPE_ADDRESS}); break;
    default: break;
    }
    for (u32 i = 0; i < part_count(definition); i++) {
        Part part = part_of(type, i);
        Layout inner = layout_of(part.type);
        for (u32 j = 0; inner.leaves && j < inner.leaf_count; j++)
            PUSH(&leaves, (Leaf){inner.leaves[j].type, part.offset + inner.leaves[j].offset});
    }
    return ids[type].layout = (Layout){leaves.at, (u32)leaves.count};
}
