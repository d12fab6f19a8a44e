/* A SPIR-V module as glslang writes it: its instructions by id, and the scalars of each type. */
#ifndef WIDEN_MODULE_H
#define WIDEN_MODULE_H

#include "program.h"

#include <spirv/unified1/spirv.h>

/* Its words, from the one that holds the opcode. */
typedef const u32 *Instruction;

static inline SpvOp opcode_of(Instruction instruction) { return instruction[0] & SpvOpCodeMask; }
static inline u32 length_of(Instruction instruction) { return instruction[0] >> SpvWordCountShift; }
static inline Instruction after(Instruction instruction) { return instruction + length_of(instruction); }

void module_read(const char *path);
Instruction module_start(void);
u32 module_entry_point(void);
u32 module_id_count(void);

Instruction definition_of(u32 id);
/* Empty if it has none. A function's ends with "(" and its signature. */
const char *name_of(u32 id);
/* The value of a decoration, 1 for one that has no value, or NONE. `member` is NONE for the id itself. */
u32 decoration_of(u32 id, u32 member, SpvDecoration decoration);

/* One scalar of a type. */
typedef struct {
    ScalarType type;
    u32 offset; /* in bytes */
} Leaf;

typedef struct {
    Leaf *leaves;
    u32 leaf_count;
} Layout;

/* A type with no offsets of its own is packed. */
Layout layout_of(u32 type);

/* A member of a struct, or an element of a vector or an array. */
typedef struct {
    u32 type, first_leaf, offset;
} Part;

Part part_of(u32 type, u32 index);

#endif
