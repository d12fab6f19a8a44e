/* The notation in which the tables of this folder define nodes and shading models. A formula gives a texture:
 *
 *     amount = 1; mix(in, 1 - in, amount).x
 *
 * It has + - * / < >, the components .x .y .z, and the functions of formula.c. A name is an input of the node if there
 * is one, else its last definition, else 0. So a definition also states an input's default. */
#ifndef IMPORT_SHADING_FORMULA_H
#define IMPORT_SHADING_FORMULA_H

#include "import/textures/texture.h"

/* After a failure, all that is built is TEXTURE_ONE. */
typedef struct {
    Textures *textures;
    Error *error;
    bool failed;
} Algebra;

u32 algebra_add(Algebra *algebra, TextureNode node);
u32 algebra_constant(Algebra *algebra, vec3 value);
static inline const TextureNode *algebra_node(const Algebra *algebra, u32 texture) {
    return &algebra->textures->nodes.at[texture];
}

enum { DEFINITION_LIMIT = 160 };

typedef struct {
    const char *name;
    size_t length;
    u32 texture;
} NamedTexture;

typedef struct {
    Algebra *algebra;
    uint32_t (*input)(void *context, const char *name); /* a texture, or NONE; may be NULL */
    void *context;
    NamedTexture definitions[DEFINITION_LIMIT];
    size_t count;
} Scope;

/* The text, like a name that is defined, must outlive the scope. */
u32 formula(Scope *scope, const char *text);
void scope_define(Scope *scope, const char *name, u32 texture);
bool scope_defines(const Scope *scope, const char *name);
/* Whether the formula varies, or is anywhere other than 0. */
bool formula_matters(Scope *scope, const char *text);

#endif
