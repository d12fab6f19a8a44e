/* Building expressions. The simpler one is, the likelier that its image can be used as it is. */
#include "import/textures/texture.h"

#include <stdio.h>

static constexpr f32 LARGEST_VALUE = 1e18f;

bool expressions_start(Textures *textures, Error *error) {
    u32 one;
    return texture_add(textures, (TextureNode){.value = vec3(1)}, &one, error);
}

void expressions_free(Textures *textures) {
    free(textures->nodes.at);
    free(textures->folded.at);
    free(textures->ranges.at);
    names_free(&textures->node_keys);
    names_free(&textures->folded_keys);
}

static vec3 hsv_from_rgb(vec3 rgb) {
    f32 value = max_component(rgb), chroma = value + max_component(-rgb);
    f32 sextant = value == rgb.x   ? ratio(rgb.y - rgb.z, chroma)
                  : value == rgb.y ? 2 + ratio(rgb.z - rgb.x, chroma)
                                   : 4 + ratio(rgb.x - rgb.y, chroma);
    return vec3(fract(sextant / 6), ratio(chroma, value), value);
}

static vec3 rgb_from_hsv(vec3 hsv) {
    vec3 pure = clamp(abs(fract(hsv.x + vec3(3, 2, 1) / 3) * 6 - 3) - 1, 0.0f, 1.0f);
    return mix(vec3(1), pure, hsv.y) * hsv.z;
}

vec3 texture_combine(TextureKind kind, vec3 a, vec3 b, vec3 c) {
    switch (kind) {
    case NODE_PRODUCT: return a * b;
    case NODE_SUM: return a + b;
    case NODE_QUOTIENT: return b != 0 ? a / b : vec3(0);
    case NODE_POWER: return pow(b == floor(b) ? a : max(a, vec3(0)), b);
    case NODE_MINIMUM: return min(a, b);
    case NODE_MAXIMUM: return max(a, b);
    case NODE_GREATER: return a > b ? vec3(1) : vec3(0);
    case NODE_DOT: return vec3(dot(a, b));
    case NODE_FLOOR: return floor(a);
    case NODE_SINE: return sin(a);
    case NODE_LOGARITHM: return log(a);
    case NODE_HSV_FROM_RGB: return hsv_from_rgb(a);
    case NODE_RGB_FROM_HSV: return rgb_from_hsv(a);
    case NODE_MIX: return mix(a, b, c);
    default: return vec3(a.x, b.x, c.x);
    }
}

bool mappings_are_equal(const TextureBinding *a, const TextureBinding *b) {
    return a->scale[0] == b->scale[0] && a->scale[1] == b->scale[1] && a->offset[0] == b->offset[0] &&
           a->offset[1] == b->offset[1] && a->rotation == b->rotation && a->wrap[0] == b->wrap[0] &&
           a->wrap[1] == b->wrap[1] && a->uv_set == b->uv_set;
}

static bool equals(const TextureNode *node, vec3 value) {
    return node->kind == NODE_CONSTANT && node->value.x == value.x && node->value.y == value.y &&
           node->value.z == value.z;
}

/* The input that the node comes to, or NONE. */
static u32 find_equal_input(const TextureNode *nodes, const TextureNode *node) {
    u32 first = node->inputs[0], second = node->inputs[1];
    const TextureNode *a = &nodes[first], *b = &nodes[second], *c = &nodes[node->inputs[2]];
    switch (node->kind) {
    case NODE_PRODUCT: return equals(b, vec3(1)) ? first : equals(b, vec3(0)) ? second : NONE;
    case NODE_SUM: return equals(b, vec3(0)) ? first : NONE;
    case NODE_QUOTIENT: return equals(b, vec3(1)) || equals(a, vec3(0)) ? first : NONE;
    case NODE_POWER: return equals(b, vec3(1)) ? first : NONE;
    case NODE_MIX: return first == second || equals(c, vec3(0)) ? first : equals(c, vec3(1)) ? second : NONE;
    default: return NONE;
    }
}

/* An image takes in a constant factor or term, and the choice of one of its channels. */
static TextureNode merge_into_image(TextureNode node, TextureNode image, const TextureNode *constant) {
    if (image.kind != NODE_IMAGE || image.inverted || constant->kind != NODE_CONSTANT) return node;
    image.place = node.place;
    if (node.kind == NODE_PRODUCT) {
        image.value *= constant->value;
        image.bias *= constant->value;
        return image;
    }
    if (node.kind == NODE_SUM) {
        image.bias += constant->value;
        return image;
    }
    for (u32 channel = 0; node.kind == NODE_DOT && !image.primaries && channel < 3; channel++) {
        if (!equals(constant, vec3(channel == 0, channel == 1, channel == 2))) continue;
        image.value = vec3(image.value[channel]);
        image.bias = vec3(image.bias[channel]);
        image.fallback = vec3(image.fallback[channel]);
        if (image.read == READ_COLOR) image.read = READ_CHANNEL, image.binding.channel = channel;
        return image;
    }
    return node;
}

/* Gives the texture that has all the node's values, which is added if it is new. */
static bool find_or_add(Textures *textures, TextureNode node, u32 *texture, Error *error) {
    const TextureBinding *binding = &node.binding;
    char key[640];
    int length = snprintf(key, sizeof key, "%d %u %u %u %a %a %a", node.kind, node.inputs[0], node.inputs[1],
                          node.inputs[2], node.value.x, node.value.y, node.value.z);
    if (node.kind != NODE_CONSTANT && node.kind < NODE_PRODUCT)
        snprintf(key + length, sizeof key - (size_t)length,
                 " %u %u %u %d %d %d %a %a %a %a %a %d %a %p %d %d %a %a %a %a %a %a", binding->image, binding->channel,
                 binding->uv_set, binding->wrap[0], binding->wrap[1], binding->nearest, binding->scale[0],
                 binding->scale[1], binding->rotation, binding->offset[0], binding->offset[1], node.read, node.gamma,
                 (void *)node.primaries, node.is_data, node.inverted, node.bias.x, node.bias.y, node.bias.z,
                 node.fallback.x, node.fallback.y, node.fallback.z);
    *texture = names_find(&textures->node_keys, key);
    if (*texture != NONE) return true;
    *texture = u32(textures->nodes.count);
    return ARRAY_PUSH(&textures->nodes, error, node) && names_set(&textures->node_keys, key, *texture, error);
}

static bool add_constant(Textures *textures, Place place, vec3 value, u32 *texture, Error *error) {
    for (int i = 0; i < 3; i++) value[i] = isnan(value[i]) ? 0 : clamp(value[i], -LARGEST_VALUE, LARGEST_VALUE) + 0.0f;
    return find_or_add(textures, (TextureNode){.place = place, .value = value}, texture, error);
}

bool texture_add(Textures *textures, TextureNode node, u32 *texture, Error *error) {
    if (node.kind == NODE_CONSTANT) return add_constant(textures, node.place, node.value, texture, error);
    const TextureNode *nodes = textures->nodes.at;
    u32 *inputs = node.inputs;
    bool commutes = node.kind == NODE_PRODUCT || node.kind == NODE_SUM || node.kind == NODE_DOT;
    if (commutes && nodes[inputs[0]].kind == NODE_CONSTANT) { /* a constant comes second */
        u32 constant = inputs[0];
        inputs[0] = inputs[1];
        inputs[1] = constant;
    }
    const TextureNode *a = &nodes[inputs[0]], *b = &nodes[inputs[1]], *c = &nodes[inputs[2]];
    if (node.kind >= NODE_PRODUCT && a->kind == NODE_CONSTANT && b->kind == NODE_CONSTANT && c->kind == NODE_CONSTANT)
        return add_constant(textures, node.place, texture_combine(node.kind, a->value, b->value, c->value), texture,
                            error);
    *texture = find_equal_input(nodes, &node);
    if (*texture != NONE) return true;
    node.cost = min(1 + a->cost + b->cost + c->cost, u32(TEXTURE_COST_CEILING));
    return find_or_add(textures, merge_into_image(node, *a, b), texture, error);
}
