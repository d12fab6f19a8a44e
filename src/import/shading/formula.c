/* A parser by recursive descent. Formulas are part of the program, so they are taken to be well formed. */
#include "import/shading/formula.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

u32 algebra_add(Algebra *algebra, TextureNode node) {
    u32 texture = TEXTURE_ONE;
    algebra->failed = algebra->failed || !texture_add(algebra->textures, node, &texture, algebra->error);
    return algebra->failed ? TEXTURE_ONE : texture;
}

u32 algebra_constant(Algebra *algebra, vec3 value) { return algebra_add(algebra, (TextureNode){.value = value}); }

static u32 apply(Algebra *algebra, TextureKind kind, u32 a, u32 b) {
    return algebra_add(algebra, (TextureNode){.kind = kind, .inputs = {a, b}});
}

static u32 negate(Algebra *algebra, u32 a) {
    return apply(algebra, NODE_PRODUCT, a, algebra_constant(algebra, vec3(-1)));
}

/* A constant divisor becomes a factor, which an image can take in. */
static u32 divide(Algebra *algebra, u32 a, u32 b) {
    if (algebra_node(algebra, b)->kind != NODE_CONSTANT || algebra_node(algebra, a)->kind == NODE_CONSTANT)
        return apply(algebra, NODE_QUOTIENT, a, b);
    return apply(algebra, NODE_PRODUCT, a, apply(algebra, NODE_QUOTIENT, TEXTURE_ONE, b));
}

static const NamedTexture *find_definition(const Scope *scope, const char *name) {
    size_t length = strlen(name);
    for (const NamedTexture *found = scope->definitions + scope->count; found-- > scope->definitions;)
        if (found->length == length && memcmp(found->name, name, length) == 0) return found;
    return NULL;
}

bool scope_defines(const Scope *scope, const char *name) { return find_definition(scope, name) != NULL; }

void scope_define(Scope *scope, const char *name, u32 texture) {
    assert(scope->count < DEFINITION_LIMIT);
    scope->definitions[scope->count++] = (NamedTexture){name, strspn(name, NAME_LETTERS), texture};
}

static u32 look_up(Scope *scope, const char *name) {
    u32 input = scope->input ? scope->input(scope->context, name) : NONE;
    const NamedTexture *definition = find_definition(scope, name);
    return input != NONE ? input : definition ? definition->texture : algebra_constant(scope->algebra, vec3(0));
}

static bool accept(const char **at, char symbol) {
    *at += strspn(*at, " ");
    if (**at != symbol) return false;
    ++*at;
    return true;
}

static u32 parse_comparison(Scope *scope, const char **at);

static u32 parse_call(Scope *scope, const char *name, const char **at) {
    static const struct {
        const char *name;
        TextureKind kind;
    } functions[] = {{"pow", NODE_POWER},        {"min", NODE_MINIMUM},      {"max", NODE_MAXIMUM},   {"dot", NODE_DOT},
                     {"floor", NODE_FLOOR},      {"sin", NODE_SINE},         {"log", NODE_LOGARITHM}, {"mix", NODE_MIX},
                     {"hsv", NODE_HSV_FROM_RGB}, {"rgb", NODE_RGB_FROM_HSV}, {"vec3", NODE_COMBINE}};
    TextureNode node = {};
    for (int i = 0; i < 3 && (!i || accept(at, ',')); i++) node.inputs[i] = parse_comparison(scope, at);
    accept(at, ')');
    if (strcmp(name, "varies") == 0)
        return algebra_constant(scope->algebra,
                                vec3(algebra_node(scope->algebra, node.inputs[0])->kind != NODE_CONSTANT));
    if (strcmp(name, "matters") == 0)
        return algebra_constant(scope->algebra, vec3(node.inputs[0] != algebra_constant(scope->algebra, vec3(0))));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0) node.kind = functions[i].kind;
    assert(node.kind != NODE_CONSTANT);
    return algebra_add(scope->algebra, node);
}

static u32 parse_operand(Scope *scope, const char **at) {
    if (accept(at, '(')) {
        u32 inner = parse_comparison(scope, at);
        accept(at, ')');
        return inner;
    }
    if (**at >= '0' && **at <= '9') return algebra_constant(scope->algebra, vec3(f32(parse_number(*at, (char **)at))));
    char name[64];
    *at += snprintf(name, sizeof name, "%.*s", (int)strspn(*at, NAME_LETTERS), *at);
    return accept(at, '(') ? parse_call(scope, name, at) : look_up(scope, name);
}

static u32 parse_factor(Scope *scope, const char **at) {
    if (accept(at, '-')) return negate(scope->algebra, parse_factor(scope, at));
    u32 value = parse_operand(scope, at);
    if (!accept(at, '.')) return value;
    char axis = *(*at)++;
    return apply(scope->algebra, NODE_DOT, value,
                 algebra_constant(scope->algebra, vec3(axis == 'x', axis == 'y', axis == 'z')));
}

static u32 parse_product(Scope *scope, const char **at) {
    for (u32 value = parse_factor(scope, at);;) {
        if (accept(at, '*'))
            value = apply(scope->algebra, NODE_PRODUCT, value, parse_factor(scope, at));
        else if (accept(at, '/'))
            value = divide(scope->algebra, value, parse_factor(scope, at));
        else
            return value;
    }
}

static u32 parse_sum(Scope *scope, const char **at) {
    for (u32 value = parse_product(scope, at);;) {
        if (accept(at, '+'))
            value = apply(scope->algebra, NODE_SUM, value, parse_product(scope, at));
        else if (accept(at, '-'))
            value = apply(scope->algebra, NODE_SUM, value, negate(scope->algebra, parse_product(scope, at)));
        else
            return value;
    }
}

static u32 parse_comparison(Scope *scope, const char **at) {
    u32 value = parse_sum(scope, at);
    if (accept(at, '>')) return apply(scope->algebra, NODE_GREATER, value, parse_sum(scope, at));
    return accept(at, '<') ? apply(scope->algebra, NODE_GREATER, parse_sum(scope, at), value) : value;
}

u32 formula(Scope *scope, const char *text) {
    u32 value;
    do {
        text += strspn(text, " ");
        const char *name = text, *after = text + strspn(text, NAME_LETTERS);
        bool defines = accept(&after, '=');
        if (defines) text = after;
        value = parse_comparison(scope, &text);
        if (defines) scope_define(scope, name, value);
    } while (accept(&text, ';') && *text);
    assert(!*text);
    return value;
}

bool formula_matters(Scope *scope, const char *text) {
    u32 texture = formula(scope, text);
    const TextureNode *node = algebra_node(scope->algebra, texture);
    return node->kind != NODE_CONSTANT || max_component(abs(node->value)) > 0;
}
