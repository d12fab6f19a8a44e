#include "program.h"

#include <string.h>

Program program;

#define DESCRIBE_OPERATION(name, type, traits, uniform_text, varying_text)                                             \
    {TYPE_##type, traits, uniform_text, varying_text},
const OperationInfo OPERATION_INFO[OPERATION_COUNT] = {OPERATIONS(DESCRIBE_OPERATION)};

void program_start(void) {
    PUSH(&program.nodes, (Node){.operation = OP_MARKER, .is_open = true}); /* the outermost scope */
    program.mask = COMPUTE(FIRST_MASK);
}

static Node completed(Node node) {
    const OperationInfo *info = &OPERATION_INFO[node.operation];
    if (info->type < TYPE_GIVEN) node.type = info->type;
    if (info->type > TYPE_GIVEN) node.type = node_at(node.operands[info->type - TYPE_FIRST])->type;
    node.varies |= !info->uniform_text;
    for (u32 i = 0; i < OPERAND_LIMIT; i++) node.varies |= node_at(node.operands[i])->varies;
    return node;
}

Value append(Node node) {
    Value value = (Value)program.nodes.count;
    node = completed(node);
    node.mask = program.mask;
    node.scope = node.place ? node_at(node.place)->scope : has_trait(&node, IS_INLINE) ? 0 : program.scope;
    if (!node.place) node.place = value;
    PUSH(&program.nodes, node);
    return value;
}

/* Integers and conditions are folded, so that loops unroll and absent features vanish. Floats are left to clang. */
static Value fold_constants(const Node *node) {
    u32 a = node_at(node->operands[0])->bits, b = node_at(node->operands[1])->bits;
    switch (node->operation) {
    case OP_ADD: return integer(a + b);
    case OP_SUBTRACT: return integer(a - b);
    case OP_MULTIPLY: return integer(a * b);
    case OP_DIVIDE: return integer(a / b);
    case OP_NEGATE: return integer(-a);
    case OP_AND: return constant(node->type, a & b);
    case OP_OR: return constant(node->type, a | b);
    case OP_XOR: return constant(node->type, a ^ b);
    case OP_SHIFT_LEFT: return integer(a << (b & 31));
    case OP_SHIFT_RIGHT: return integer(a >> (b & 31));
    case OP_NOT: return constant(TYPE_BOOL, !a);
    case OP_EQUAL: return constant(TYPE_BOOL, a == b);
    case OP_UNEQUAL: return constant(TYPE_BOOL, a != b);
    case OP_LESS: return constant(TYPE_BOOL, a < b);
    case OP_AT_MOST: return constant(TYPE_BOOL, a <= b);
    case OP_LESS_SIGNED: return constant(TYPE_BOOL, (i32)a < (i32)b);
    default: return 0;
    }
}

/* Of a commutative operation whose operand `known` is a constant. */
static Value fold_identity(const Node *node, Value known, Value other) {
    u32 bits = node_at(known)->bits;
    bool is_true = node->type == TYPE_BOOL && bits;
    switch (node->operation) {
    case OP_ADD: return bits == 0 ? other : 0;
    case OP_MULTIPLY: return bits == 1 ? other : 0;
    case OP_AND: return bits == 0 ? known : is_true ? other : 0;
    case OP_OR: return bits == 0 ? other : is_true ? known : 0;
    default: return 0;
    }
}

/* The value that a node is known to have, or none. */
static Value fold(const Node *node) {
    Value a = node->operands[0], b = node->operands[1], c = node->operands[2];
    if (node->operation == OP_SELECT) return b == c ? b : !is_constant(a) ? 0 : node_at(a)->bits ? b : c;
    if (node->operation == OP_NOT && node_at(a)->operation == OP_NOT) return node_at(a)->operands[0];
    if (node_at(a)->type == TYPE_F32) return 0;
    if (is_constant(a) && (!b || is_constant(b))) return fold_constants(node);
    return is_constant(a) ? fold_identity(node, a, b) : is_constant(b) ? fold_identity(node, b, a) : 0;
}

static bool are_alike(const Node *a, const Node *b) {
    return a->operation == b->operation && a->type == b->type && a->bits == b->bits && a->scale == b->scale &&
           a->name == b->name && memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* A visible node ran for at least the lanes that are active now, so its mask need not match. */
Value compute(Node node) {
    enum { TABLE_BITS = 22 };
    static Value recent[1 << TABLE_BITS];
    node = completed(node);
    Value folded = fold(&node);
    if (folded) return folded;
    uint64_t key = node.operation << 4 | node.type | (uint64_t)node.bits << 32;
    for (u32 i = 0; i < OPERAND_LIMIT; i++) key = (key ^ key >> 32 ^ node.operands[i]) * 0x9e3779b97f4a7c15u;
    Value *found = &recent[key >> (64 - TABLE_BITS)];
    if (*found >= program.nodes.count || !are_alike(node_at(*found), &node) || !is_visible(*found))
        *found = append(node);
    return *found;
}

Value undefined(ScalarType type) { return compute((Node){.operation = OP_UNDEFINED, .type = type}); }

Value constant(ScalarType type, u32 bits) {
    return compute((Node){.operation = OP_CONSTANT, .type = type, .bits = bits});
}

Value bitcast(ScalarType type, Value value) {
    const Node *node = node_at(value);
    if (node->type == type) return value;
    if (node->operation == OP_BITCAST) return node->operands[0];
    if (node->operation == OP_CONSTANT) return constant(type, node->bits);
    return compute((Node){.operation = OP_BITCAST, .type = type, .operands = {value}});
}

void open_scope(Node node) {
    node.is_open = true;
    program.scope = append(node);
}

void return_to_scope(Value scope) {
    for (; program.scope != scope; program.scope = node_at(program.scope)->scope)
        node_at(program.scope)->is_open = false;
}
