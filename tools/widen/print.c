#include "print.h"

#include "program.h"

#include <stdio.h>
#include <string.h>

/* A guard round fewer operations than this costs more than it saves, so they run whether or not a lane needs them. */
enum { LEAST_GUARDED_COST = 24, SLOW_OPERATION_COST = 4 };

typedef struct {
    bool is_live;
    u32 cost;       /* of what a scope holds */
    u32 components; /* of a row: a bit for each that is used */
    Value first_dependent, next_dependent;
} Use;

static Use *uses;
static ARRAY(Value) live;

static bool is_assignment(const Node *node) { return node->operation >= OP_ASSIGN; }
static const char *text_of(const Node *node) {
    const OperationInfo *info = &OPERATION_INFO[node->operation];
    return node->varies && info->varying_text ? info->varying_text : info->uniform_text;
}

static void mark_live(Value value) {
    if (!value || uses[value].is_live) return;
    uses[value].is_live = true;
    PUSH(&live, value);
}

/* What is live as soon as another node is: an assignment with its variable, and a CONTINUE with its loop. */
static Value owner_of(const Node *node) {
    if (is_assignment(node)) return node->operands[0];
    Value scope = node->operation == OP_CONTINUE ? node->scope : 0;
    while (scope && node_at(scope)->operation != OP_LOOP) scope = node_at(scope)->scope;
    return scope;
}

static void find_live_nodes(void) {
    for (Value value = 1; value < program.nodes.count; value++) {
        Value owner = owner_of(node_at(value));
        uses[value].next_dependent = uses[owner].first_dependent;
        uses[owner].first_dependent = value;
        if (has_trait(node_at(value), HAS_EFFECT)) mark_live(value);
    }
    for (size_t i = 0; i < live.count; i++) {
        const Node *node = node_at(live.at[i]);
        if (node->type == TYPE_ADDRESS && node->varies) fail("All lanes must use the same buffer.");
        for (u32 j = 0; j < OPERAND_LIMIT; j++) mark_live(node->operands[j]);
        mark_live(node->scope);
        if (strstr(text_of(node), "$m")) mark_live(node->mask);
        if (node->operation == OP_COMPONENT) uses[node->operands[0]].components |= 1u << node->bits;
        for (Value other = uses[live.at[i]].first_dependent; other; other = uses[other].next_dependent)
            mark_live(other);
    }
}

static u32 cost_of(const Node *node) {
    if (has_trait(node, IS_UNSAFE) || (node->operation >= OP_EXP && node->operation <= OP_COS))
        return LEAST_GUARDED_COST;
    return node->operation == OP_DIVIDE || node->operation == OP_SQRT ? SLOW_OPERATION_COST : 1;
}

static void print_text(Value value, const char *text);

static const char *type_name(ScalarType type, bool varies) {
    static const char *const names[][2] = {[TYPE_BOOL] = {"bool", "WideBool"},
                                           [TYPE_U32] = {"u32", "WideU32"},
                                           [TYPE_F32] = {"f32", "WideF32"},
                                           [TYPE_ADDRESS] = {"Address"},
                                           [TYPE_ROW] = {NULL, "WideRow"}};
    return names[type][varies];
}

static void print_operand(Value value, bool is_wide) {
    const Node *node = node_at(value);
    bool spreads = is_wide && !node->varies;
    if (spreads) printf("((%s)", type_name(node->type, true));
    if (has_trait(node, IS_INLINE)) {
        printf("(");
        print_text(value, text_of(node));
        printf(")");
    } else {
        printf("v%u", value);
    }
    if (spreads) printf(")");
}

static void print_bits(const Node *node) {
    if (node->operation != OP_CONSTANT || node->type == TYPE_U32)
        printf("%uu", node->bits);
    else if (node->type == TYPE_BOOL)
        printf(node->bits ? "true" : "false");
    else
        printf("__builtin_bit_cast(f32, %uu)", node->bits);
}

/* Of the words of a row, those from the first to the last that is used are loaded: one, two or all four. */
static u32 loaded_words(Value row) {
    u32 used = uses[row].components;
    return __builtin_popcount(used) == 1 ? 1 : used == 3 || used == 12 ? 2 : 4;
}

static u32 first_loaded_word(Value row) {
    return node_at(row)->operation == OP_LOAD_ROW && loaded_words(row) < 4 ? (u32)findLSB(uses[row].components) : 0;
}

static u32 operand_count(const Node *node) {
    u32 count = 0;
    while (count < OPERAND_LIMIT && node->operands[count]) count++;
    return count;
}

static void print_field(Value value, char letter) {
    const Node *node = node_at(value);
    switch (letter) {
    case 'T': printf("%s", type_name(node->type, node->varies)); break;
    case 'F': printf("%s", type_name(TYPE_F32, node->varies)); break;
    case 'U': printf("%s", type_name(TYPE_U32, node->varies)); break;
    case 'I': printf(node->varies ? "WideI32" : "i32"); break;
    case 'b': print_bits(node); break;
    case 's': printf("%uu", node->scale); break;
    case 'r': printf("%u", loaded_words(value)); break;
    case 'o': printf("%zuu", first_loaded_word(value) * sizeof(u32)); break;
    case 'c': printf("%c", "xyzw"[(node->bits - first_loaded_word(node->operands[0])) % 4]); break;
    case 'n': printf("%u", operand_count(node) - 2); break;
    case 'f': printf("%.*s", (int)strcspn(node->name, "("), node->name); break;
    case 'm':
        printf("BITS(");
        print_operand(node->mask, true);
        printf(")");
        break;
    case 'a':
    case 'w':
        for (u32 i = letter == 'w' ? 2 : 0; i < operand_count(node); i++) {
            printf(", ");
            print_operand(node->operands[i], true);
        }
        break;
    default: print_operand(node->operands[letter - '0'], node->varies);
    }
}

static void print_text(Value value, const char *text) {
    for (; *text; text++) {
        if (*text == '$')
            print_field(value, *++text);
        else if (*text == '%')
            print_operand(node_at(value)->operands[*++text - '0'], false);
        else
            putchar(*text);
    }
}

static void print_node(Value value) {
    const Node *node = node_at(value);
    bool is_scope = node->operation == OP_GUARD || node->operation == OP_LOOP;
    if (node->type != TYPE_VOID) printf("%s v%u = ", type_name(node->type, node->varies), value);
    if (!is_scope || !node->varies || uses[value].cost >= LEAST_GUARDED_COST) print_text(value, text_of(node));
    printf(is_scope ? " {\n" : ";\n");
}

static Value close_scopes(Value scope, Value outer) {
    for (; scope != outer; scope = node_at(scope)->scope)
        printf(node_at(scope)->operation == OP_LOOP ? "break;\n}\n" : "}\n");
    return scope;
}

static int compare_places(const void *first, const void *second) {
    Value a = *(const Value *)first, b = *(const Value *)second;
    return node_at(a)->place != node_at(b)->place ? (int)(node_at(a)->place - node_at(b)->place) : (int)(a - b);
}

void print_program(const char *name) {
    require(ALLOCATE(uses, program.nodes.count, &failure));
    find_live_nodes();
    if (!live.count) fail("%s has no effect.", name);
    qsort(live.at, live.count, sizeof *live.at, compare_places);
    for (size_t i = 0; i < live.count; i++)
        for (Value scope = node_at(live.at[i])->scope; scope; scope = node_at(scope)->scope)
            uses[scope].cost += cost_of(node_at(live.at[i]));

    printf("#include \"device/cpu/wide/lanes.h\"\n\nWIDE_KERNEL(%s) {\nWIDE_PROLOGUE(%u);\n", name,
           program.shared_bytes);
    Value scope = 0;
    for (size_t i = 0; i < live.count; i++) {
        const Node *node = node_at(live.at[i]);
        if (has_trait(node, IS_INLINE)) continue;
        scope = close_scopes(scope, node->scope);
        print_node(live.at[i]);
        if (node->operation == OP_GUARD || node->operation == OP_LOOP) scope = live.at[i];
    }
    close_scopes(scope, 0);
    printf("}\n");
}
