/* The wide program: a list of operations on scalars, each of which has one value for all lanes or one for each. */
#ifndef WIDEN_PROGRAM_H
#define WIDEN_PROGRAM_H

#include "base/memory.h"
#include "math/lang.h"
#include "operations.h"

extern Error failure;
[[noreturn]] PRINTF_LIKE(1) void fail(const char *format, ...);
static inline void require(bool worked) {
    if (!worked) fail("%s", failure.message);
}
#define PUSH(array, ...) require(ARRAY_PUSH(array, &failure, __VA_ARGS__))

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_U32, /* signed integers too */
    TYPE_F32,
    TYPE_ADDRESS,
    TYPE_ROW, /* up to four words that lie together */
    /* Only in the table of operations: the type that the node was given, or that of an operand. */
    TYPE_GIVEN,
    TYPE_FIRST,
    TYPE_SECOND,
} ScalarType;

typedef struct {
    ScalarType type;
    u32 traits;
    const char *uniform_text, *varying_text;
} OperationInfo;

extern const OperationInfo OPERATION_INFO[OPERATION_COUNT];

/* The number of a node. Zero is none. */
typedef u32 Value;

enum { OPERAND_LIMIT = 9 };

typedef struct {
    Operation operation;
    ScalarType type;
    Value operands[OPERAND_LIMIT];
    u32 bits, scale;
    const char *name; /* of a device's function */

    bool varies;  /* from lane to lane */
    bool is_open; /* a scope, to which nodes are still being added */
    Value mask;   /* the lanes that it runs for */
    Value scope;  /* the GUARD or LOOP that it lies in */
    Value place;  /* the node after which it is written: itself, unless it was added to an earlier one */
} Node;

typedef struct {
    ARRAY(Node) nodes;
    Value scope, mask; /* of the next node */
    u32 shared_bytes;
} Program;

extern Program program;

static inline Node *node_at(Value value) { return &program.nodes.at[value]; }
static inline bool is_constant(Value value) { return node_at(value)->operation == OP_CONSTANT; }
static inline bool is_undefined(Value value) { return node_at(value)->operation == OP_UNDEFINED; }
static inline bool has_trait(const Node *node, u32 trait) { return OPERATION_INFO[node->operation].traits & trait; }
static inline bool is_visible(Value value) { return node_at(node_at(value)->scope)->is_open; }

void program_start(void);

/* Appends a node as it is, but for its type and whether it varies, which follow from its operands. */
Value append(Node node);
/* The same, unless its result is known or a visible node already has it. */
Value compute(Node node);
#define COMPUTE(name, ...) compute((Node){.operation = OP_##name, .operands = {__VA_ARGS__}})

Value undefined(ScalarType type);
Value constant(ScalarType type, u32 bits);
static inline Value integer(u32 number) { return constant(TYPE_U32, number); }
static inline Value real(f32 number) { return constant(TYPE_F32, floatBitsToUint(number)); }
Value bitcast(ScalarType type, Value value);

/* Later nodes lie in a new GUARD or LOOP. */
void open_scope(Node node);
/* Closes every scope within this one. */
void return_to_scope(Value scope);

#endif
