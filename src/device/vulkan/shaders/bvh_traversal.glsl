/* One ray's traversal of the 8-wide BVHs, a step at a time, so that a queue can hand a finished lane its next ray.
 * A step visits one node and tests one primitive. */
#include "kernel/material/any_hit.h"

/* In the space of the BVH that is being traversed. */
vec3 traversal_origin, traversal_direction, traversal_inverse_direction;
u32 traversal_octant; /* a bit for each axis along which the ray goes forward */
f32 traversal_reach;

/* Nodes to visit: the first child of their parent, and in y a bit for each, next highest, above a byte that says which
 * slots hold nodes. */
uvec2 traversal_nodes;
uvec2 traversal_stack[WIDE_STACK_SIZE];
u32 traversal_depth;
/* Primitives to test, as bits of WideNode.children.z, and what numbers them. */
u32 traversal_leaves, traversal_leaf_bits, traversal_first_primitive;

u32 traversal_instance, traversal_instance_depth;
Hit traversal_hit;
u32 traversal_answer;

/* The ray in world space. Whoever includes this file says where it is kept. */
Ray traversal_ray();

const u32 ROOT_BIT = 0x80000000u;

/* A form that can meet these need not ask whether the scene has them, since the BVH tells. */
const bool MEETS_INSTANCES = (COMPILED_FEATURES & FEATURE_INSTANCES) != 0u;
const bool MEETS_NON_OPAQUE = (COMPILED_FEATURES & FEATURE_ANY_HIT) != 0u;

void traversal_aim(vec3 origin, vec3 direction) {
    traversal_origin = origin;
    traversal_direction = direction;
    vec3 size = abs(direction);
    uvec3 signs = floatBitsToUint(direction) & 0x80000000u;
    traversal_inverse_direction = 1.0f / uintBitsToFloat(floatBitsToUint(max(size, 1e-15f * max_component(size))) | signs);
    traversal_octant = ((signs.x >> 31u) | (signs.y >> 30u) | (signs.z >> 29u)) ^ 7u;
}

/* With only these nodes to visit, which lie in this instance's space as the ray does. */
void traversal_begin_at(uvec2 nodes, u32 instance, vec3 origin, vec3 direction, f32 reach) {
    traversal_aim(origin, direction);
    traversal_reach = reach;
    traversal_nodes = nodes;
    traversal_depth = traversal_leaves = 0u;
    traversal_instance = instance;
    traversal_instance_depth = NONE;
    traversal_hit = hit_none();
    traversal_answer = SHADOW_CLEAR;
}

void traversal_begin(Ray ray) {
    traversal_begin_at(uvec2(0u, ROOT_BIT), STATIC_BATCH, ray.origin, ray.direction, ray.distance);
    if (MEETS_INSTANCES && TRACER.moving_root != NONE) traversal_stack[traversal_depth++] = uvec2(TRACER.moving_root, ROOT_BIT);
}

/* A byte of each word, plus 1024: under that exponent two bytes are half floats, which is quicker than converting. */
vec3 planes_of(uvec3 words, u32 place, u32 exponents) {
    uvec3 halves = ((words >> (8u * (place % 2u))) & 0x00ff00ffu) | exponents;
    return vec3(unpackHalf2x16(halves.x)[place / 2u], unpackHalf2x16(halves.y)[place / 2u], unpackHalf2x16(halves.z)[place / 2u]);
}

/* The bits of WideNode.children.z for the slots whose boxes the ray meets. Distances are fractions of its reach, since
 * clamping a product to 0 to 1 costs nothing. They are compared as integers, of which a GPU may take three at once; that
 * misorders only negative ones, which the clamp decides. `precise` keeps a compiler from multiplying the terms out. */
u32 meet_boxes(WideNode node) {
    precise vec3 slope = traversal_inverse_direction * (0.999999f / min(traversal_reach, 1e15f));
    precise vec3 scale = uintBitsToFloat(uvec3(node.grid.w << 23u, node.grid.w << 15u, node.grid.w << 7u) & 0x7f800000u) * slope;
    precise vec3 corner = (unpack_vector(node.grid) - traversal_origin) * slope;
    precise vec3 offset = fma(scale, vec3(-1024.0f), corner), far_offset = fma(abs(corner), vec3(1e-6f), offset); /* rounding must lose no hit */
    uvec4 x = has_flag(traversal_octant, 1u) ? node.planes_x : node.planes_x.zwxy;
    uvec4 y = has_flag(traversal_octant, 2u) ? node.planes_y : node.planes_y.zwxy;
    uvec4 z = has_flag(traversal_octant, 4u) ? node.planes_z : node.planes_z.zwxy;
    /* That bit is 0. A GPU masks and adds in one instruction only if this is not a second constant. */
    u32 exponents = 0x64006400u + (node.grid.w >> 31u), met = 0u;
    UNROLL for (u32 slot = 0u; slot < 8u; slot++) {
        u32 word = slot / 4u;
        precise vec3 near = fma(planes_of(uvec3(x[word], y[word], z[word]), slot % 4u, exponents), scale, offset);
        precise vec3 far = fma(planes_of(uvec3(x[word + 2u], y[word + 2u], z[word + 2u]), slot % 4u, exponents), scale, far_offset);
        ivec3 entry = floatBitsToInt(vec3(near.xy, saturate(near.z))), exit = floatBitsToInt(vec3(far.xy, saturate(far.z)));
        if (max(max(entry.x, entry.y), entry.z) < min(min(exit.x, exit.y), exit.z)) met |= (0x1000000u << slot) | (7u << (3u * slot));
    }
    return met & node.children.w;
}

/* Children are visited in the order of their slots' numbers ^ `order`, from the highest. */
void traversal_visit_node(u32 order) {
    u32 bit = findMSB(traversal_nodes.y), slot = (bit ^ order) & 7u;
    u32 index = traversal_nodes.x + bitCount(traversal_nodes.y & ((1u << slot) - 1u));
    traversal_nodes.y ^= 1u << bit;
    if (traversal_nodes.y > WIDE_LEAF_BITS) traversal_stack[traversal_depth++] = traversal_nodes;

    WideNode node = TRACER.nodes.at[index];
    u32 met = meet_boxes(node), ordered = met & ~WIDE_LEAF_BITS;
    if (has_flag(order, 1u)) ordered = ((ordered & 0x55000000u) << 1u) | ((ordered >> 1u) & 0x55000000u);
    if (has_flag(order, 2u)) ordered = ((ordered & 0x33000000u) << 2u) | ((ordered >> 2u) & 0x33000000u);
    if (has_flag(order, 4u)) ordered = (ordered << 4u) | ((ordered >> 4u) & 0x0f000000u);
    traversal_nodes = uvec2(node.children.x, ordered | (node.children.z >> 24u));
    traversal_leaves = met & WIDE_LEAF_BITS;
    traversal_leaf_bits = node.children.z;
    traversal_first_primitive = node.children.y;
}

/* The stack keeps all that the ray has left to do in the world, and the ray as it was there. */
void traversal_enter_instance(u32 instance, u32 root) {
    uvec3 origin = floatBitsToUint(traversal_origin), direction = floatBitsToUint(traversal_direction);
    uvec2 saved[WIDE_INSTANCE_ENTRIES] = {traversal_nodes, uvec2(traversal_first_primitive, traversal_leaf_bits), uvec2(traversal_leaves, 0u),
                                          origin.xy, direction.xy, uvec2(origin.z, direction.z)};
    UNROLL for (u32 i = 0u; i < WIDE_INSTANCE_ENTRIES; i++) traversal_stack[traversal_depth++] = saved[i];
    Transform to_object = SCENE.instances.at[instance].to_object;
    traversal_aim(transform_point(to_object, traversal_origin), transform_vector(to_object, traversal_direction));
    traversal_nodes = uvec2(root, ROOT_BIT);
    traversal_leaves = 0u;
    traversal_instance = instance;
    traversal_instance_depth = traversal_depth;
}

void traversal_leave_instance() {
    uvec2 saved[WIDE_INSTANCE_ENTRIES];
    traversal_depth -= WIDE_INSTANCE_ENTRIES;
    UNROLL for (u32 i = 0u; i < WIDE_INSTANCE_ENTRIES; i++) saved[i] = traversal_stack[traversal_depth + i];
    traversal_nodes = saved[0];
    traversal_first_primitive = saved[1].x;
    traversal_leaf_bits = saved[1].y;
    traversal_leaves = saved[2].x;
    traversal_aim(uintBitsToFloat(uvec3(saved[3], saved[5].x)), uintBitsToFloat(uvec3(saved[4], saved[5].y)));
    traversal_instance = STATIC_BATCH;
    traversal_instance_depth = NONE;
}

/* A corner as seen along the ray: its cross product with the direction, without the part along the main axis. Each
 * corner gives the same bits in every triangle that shares it. */
vec2 shear(vec3 corner) {
    vec3 size = abs(traversal_direction);
    precise vec3 across = fma(corner.yzx, traversal_direction.zxy, corner.zxy * (-traversal_direction).yzx);
    return mix(across.xz, across.yy, bvec2(size.x > max(size.y, size.z), size.z > size.y && size.z >= size.x));
}

/* Of two hits at one distance, the same one wins in whichever order they are found. */
bool is_nearer(f32 reach, Hit hit, f32 other_reach, Hit other) {
    return reach < other_reach ||
           (reach == other_reach && (hit.triangle != other.triangle ? hit.triangle < other.triangle : hit.instance < other.instance));
}

/* Watertight (Woop, Benthin and Wald 2013): two triangles get exactly opposite values for the edge that they share. */
void traversal_test_triangle(WidePrimitive triangle, bool is_shadow) {
    precise vec3 a = unpack_vector(triangle.a) - traversal_origin, b = unpack_vector(triangle.b) - traversal_origin, c = unpack_vector(triangle.c) - traversal_origin;
    vec2 p = shear(a), q = shear(b), r = shear(c);
    precise vec3 edges = vec3(q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x);
    if ((min(edges.x, min(edges.y, edges.z)) < 0.0f) == (max_component(edges) > 0.0f)) return;

    vec3 normal = cross(unpack_vector(triangle.b) - unpack_vector(triangle.a), unpack_vector(triangle.c) - unpack_vector(triangle.a));
    f32 slope = dot(normal, traversal_direction), reach = dot(normal, a) / slope;
    Hit hit = Hit(triangle.a.w, MEETS_INSTANCES ? traversal_instance | triangle.c.w : STATIC_BATCH, edges.yz / (edges.x + edges.y + edges.z));
    bool counts = slope != 0.0f && reach > 0.0f && (is_shadow ? reach < traversal_reach : is_nearer(reach, hit, traversal_reach, traversal_hit));
    if (!is_shadow && counts && has_flag(traversal_ray().flags, RAY_CULLS)) counts = !is_culled(hit, traversal_ray().direction);
    u32 answer = counts ? SHADOW_BLOCKED : SHADOW_CLEAR;
    if (MEETS_NON_OPAQUE && counts && triangle.b.w == PRIMITIVE_NON_OPAQUE) answer = any_hit(hit, any_hit_ray(traversal_ray(), reach));
    if (is_shadow) {
        traversal_answer = max(traversal_answer, answer);
    } else if (answer != SHADOW_CLEAR) {
        traversal_hit = hit;
        traversal_reach = reach;
    }
}

bool traversal_has_work() { return traversal_leaves != 0u || traversal_nodes.y > WIDE_LEAF_BITS; }

/* Whether there is more to do. It has one way out, since each further one costs a copy of the state. */
bool traversal_step(bool is_shadow) {
    /* Any hit ends a shadow ray, and the nearest boxes are no likelier to hold one. */
    if (traversal_leaves == 0u) traversal_visit_node(is_shadow ? 0u : traversal_octant);
    uvec2 entered = uvec2(NONE, 0u);
    if (traversal_leaves != 0u) {
        u32 below = (traversal_leaves - 1u) & ~traversal_leaves;
        traversal_leaves &= traversal_leaves - 1u;
        WidePrimitive primitive = TRACER.primitives.at[traversal_first_primitive + bitCount(traversal_leaf_bits & below)];
        if (MEETS_INSTANCES && primitive.b.w == PRIMITIVE_INSTANCE) entered = uvec2(primitive.a.w, primitive.c.w);
        else traversal_test_triangle(primitive, is_shadow);
    }
    if (entered.x != NONE) traversal_enter_instance(entered.x, entered.y);
    else if (MEETS_INSTANCES && !traversal_has_work() && traversal_depth == traversal_instance_depth) traversal_leave_instance();
    if (!traversal_has_work() && traversal_depth != 0u) traversal_nodes = traversal_stack[--traversal_depth];
    return traversal_has_work() && !(is_shadow && traversal_answer == SHADOW_BLOCKED);
}
