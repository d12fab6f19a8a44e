/* One ray's traversal of the 8-wide BVHs, a step at a time, so that a queue can hand a finished lane its next ray.
 * A step visits one node and tests one primitive. */
#include "kernel/material/any_hit.h"

/* In the space of the BVH that is being traversed. */
vec3 traversal_origin, traversal_direction, traversal_inverse_direction;
u32 traversal_octant; /* a bit for each axis along which the ray goes forward */
f32 traversal_reach;

/* Nodes to visit: the first child of their parent, and in y a bit for each, nearest highest, above a byte that says
 * which slots hold nodes. On the stack, an entry with no such bit is a node and those of its primitives that wait. */
uvec2 traversal_nodes;
uvec2 traversal_stack[WIDE_STACK_SIZE];
u32 traversal_depth;
/* Primitives to test, as bits of WideNode.children.z, and that node. */
u32 traversal_leaves, traversal_leaf_node, traversal_leaf_bits, traversal_first_primitive;

u32 traversal_instance, traversal_instance_depth;
Hit traversal_hit;
u32 traversal_answer;

/* The ray in world space. Whoever includes this file says where it is kept. */
Ray traversal_ray();

const u32 ROOT_BIT = 0x80000000u;

void traversal_aim(vec3 origin, vec3 direction) {
    traversal_origin = origin;
    traversal_direction = direction;
    vec3 least = vec3(1e-15f * max_component(abs(direction)));
    bvec3 forward = greaterThanEqual(direction, vec3(0.0f));
    traversal_inverse_direction = 1.0f / mix(min(direction, -least), max(direction, least), forward);
    traversal_octant = (forward.x ? 1u : 0u) | (forward.y ? 2u : 0u) | (forward.z ? 4u : 0u);
}

void traversal_begin(Ray ray) {
    traversal_aim(ray.origin, ray.direction);
    traversal_reach = ray.distance;
    traversal_nodes = uvec2(0u, ROOT_BIT);
    traversal_depth = traversal_leaves = 0u;
    traversal_instance = STATIC_BATCH;
    traversal_instance_depth = NONE;
    traversal_hit = hit_none();
    traversal_answer = SHADOW_CLEAR;
    if (has_feature(FEATURE_INSTANCES) && TRACER.moving_root != NONE) traversal_stack[traversal_depth++] = uvec2(TRACER.moving_root, ROOT_BIT);
}

/* Bytes 0 and 2, each plus 1024: put under that exponent they are half floats, which is quicker than converting. */
vec2 even_bytes(u32 word) { return unpackHalf2x16((word & 0x00ff00ffu) | 0x64006400u); }

/* The bits of WideNode.children.z for the four slots from `first` whose boxes the ray meets. Distances are
 * fractions of its reach, since clamping a product to 0 to 1 costs nothing. They are compared as integers, of which a
 * GPU may take three at once; that misorders only negative ones, which the clamp decides. */
u32 meet_boxes(u32 first, uvec3 near_planes, uvec3 far_planes, vec3 scale, vec3 offset, vec3 far_offset) {
    u32 met = 0u;
    UNROLL for (u32 odd = 0u; odd < 2u; odd++) {
        uvec3 near_words = near_planes >> (8u * odd), far_words = far_planes >> (8u * odd);
        ivec2 entry = max(max(floatBitsToInt(even_bytes(near_words.x) * scale.x + offset.x), floatBitsToInt(even_bytes(near_words.y) * scale.y + offset.y)),
                          floatBitsToInt(clamp(even_bytes(near_words.z) * scale.z + offset.z, 0.0f, 1.0f)));
        ivec2 exit = min(min(floatBitsToInt(even_bytes(far_words.x) * scale.x + far_offset.x), floatBitsToInt(even_bytes(far_words.y) * scale.y + far_offset.y)),
                         floatBitsToInt(clamp(even_bytes(far_words.z) * scale.z + far_offset.z, 0.0f, 1.0f)));
        u32 slot = first + odd;
        if (entry.x < exit.x) met |= (0x1000000u << slot) | (7u << (3u * slot));
        if (entry.y < exit.y) met |= (0x4000000u << slot) | (0x1c0u << (3u * slot));
    }
    return met;
}

void traversal_visit_node() {
    u32 bit = findMSB(traversal_nodes.y), slot = (bit - 24u) ^ traversal_octant;
    u32 index = traversal_nodes.x + bitCount(traversal_nodes.y & ((1u << slot) - 1u));
    traversal_nodes.y &= ~(1u << bit);
    if (traversal_nodes.y > WIDE_LEAF_BITS) traversal_stack[traversal_depth++] = traversal_nodes;

    WideNode node = TRACER.nodes.at[index];
    vec3 slope = traversal_inverse_direction * (0.999999f / min(traversal_reach, 1e15f));
    vec3 scale = uintBitsToFloat((uvec3(node.grid.w << 23u, node.grid.w << 15u, node.grid.w << 7u)) & 0x7f800000u) * slope;
    vec3 corner = (unpack_vector(node.grid) - traversal_origin) * slope;
    vec3 offset = corner - 1024.0f * scale, far_offset = offset + abs(corner) * 1e-6f; /* rounding must lose no hit */
    uvec4 x = has_flag(traversal_octant, 1u) ? node.planes_x : node.planes_x.zwxy;
    uvec4 y = has_flag(traversal_octant, 2u) ? node.planes_y : node.planes_y.zwxy;
    uvec4 z = has_flag(traversal_octant, 4u) ? node.planes_z : node.planes_z.zwxy;
    u32 met = (meet_boxes(0u, uvec3(x.x, y.x, z.x), uvec3(x.z, y.z, z.z), scale, offset, far_offset) |
               meet_boxes(4u, uvec3(x.y, y.y, z.y), uvec3(x.w, y.w, z.w), scale, offset, far_offset)) & node.children.w;

    /* Moves the bit of slot s to place s ^ octant. */
    u32 ordered = met & ~WIDE_LEAF_BITS;
    if (has_flag(traversal_octant, 1u)) ordered = ((ordered & 0x55000000u) << 1u) | ((ordered >> 1u) & 0x55000000u);
    if (has_flag(traversal_octant, 2u)) ordered = ((ordered & 0x33000000u) << 2u) | ((ordered >> 2u) & 0x33000000u);
    if (has_flag(traversal_octant, 4u)) ordered = (ordered << 4u) | ((ordered >> 4u) & 0x0f000000u);
    traversal_nodes = uvec2(node.children.x, ordered | (node.children.z >> 24u));
    traversal_leaves = met & WIDE_LEAF_BITS;
    traversal_leaf_node = index;
    traversal_leaf_bits = node.children.z;
    traversal_first_primitive = node.children.y;
}

void traversal_enter_instance(u32 instance, u32 root) {
    if (traversal_nodes.y > WIDE_LEAF_BITS) traversal_stack[traversal_depth++] = traversal_nodes;
    if (traversal_leaves != 0u) traversal_stack[traversal_depth++] = uvec2(traversal_leaf_node, traversal_leaves);
    Transform to_object = SCENE.instances.at[instance].to_object;
    traversal_aim(transform_point(to_object, traversal_origin), transform_vector(to_object, traversal_direction));
    traversal_nodes = uvec2(root, ROOT_BIT);
    traversal_leaves = 0u;
    traversal_instance = instance;
    traversal_instance_depth = traversal_depth;
}

/* A corner as seen along the ray. Each corner gives the same bits in every triangle that shares it. */
vec2 shear(vec3 corner, vec3 across, vec3 down) {
    precise vec2 point = fma(vec2(corner.x), vec2(across.x, down.x), fma(vec2(corner.y), vec2(across.y, down.y), corner.z * vec2(across.z, down.z)));
    return point;
}

/* Watertight (Woop, Benthin and Wald 2013): two triangles get exactly opposite values for the edge that they share. */
void traversal_test_triangle(WidePrimitive triangle, bool is_shadow) {
    vec3 size = abs(traversal_direction), across, down;
    if (size.z >= max(size.x, size.y)) {
        across = vec3(traversal_direction.z, 0.0f, -traversal_direction.x);
        down = vec3(0.0f, traversal_direction.z, -traversal_direction.y);
    } else {
        across = vec3(traversal_direction.y, -traversal_direction.x, 0.0f);
        down = size.x > size.y ? vec3(-traversal_direction.z, 0.0f, traversal_direction.x) : vec3(0.0f, -traversal_direction.z, traversal_direction.y);
    }
    precise vec3 a = unpack_vector(triangle.a) - traversal_origin, b = unpack_vector(triangle.b) - traversal_origin, c = unpack_vector(triangle.c) - traversal_origin;
    vec2 p = shear(a, across, down), q = shear(b, across, down), r = shear(c, across, down);
    precise vec3 edges = vec3(q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x);
    f32 sum = edges.x + edges.y + edges.z;
    if ((min(edges.x, min(edges.y, edges.z)) < 0.0f && max_component(edges) > 0.0f) || sum == 0.0f) return;

    vec3 normal = cross(unpack_vector(triangle.b) - unpack_vector(triangle.a), unpack_vector(triangle.c) - unpack_vector(triangle.a));
    f32 slope = dot(normal, traversal_direction), reach = dot(normal, a) / slope;
    if (slope == 0.0f || reach <= 0.0f || reach >= traversal_reach) return;
    Hit hit = Hit(triangle.a.w, traversal_instance, edges.yz / sum);
    if (!is_shadow && slope > 0.0f && has_flag(traversal_ray().flags, RAY_CULLS) && is_culled(hit, traversal_ray().direction)) return;
    u32 answer = SHADOW_BLOCKED;
    if (has_feature(FEATURE_ANY_HIT) && triangle.b.w == PRIMITIVE_NON_OPAQUE) answer = any_hit(hit, any_hit_ray(traversal_ray(), reach));
    if (is_shadow) {
        traversal_answer = max(traversal_answer, answer);
    } else if (answer != SHADOW_CLEAR) {
        traversal_hit = hit;
        traversal_reach = reach;
    }
}

/* Whether there is more to do. */
bool traversal_step(bool is_shadow) {
    if (traversal_leaves == 0u) traversal_visit_node();
    if (traversal_leaves != 0u) {
        u32 below = (traversal_leaves - 1u) & ~traversal_leaves;
        traversal_leaves &= traversal_leaves - 1u;
        WidePrimitive primitive = TRACER.primitives.at[traversal_first_primitive + bitCount(traversal_leaf_bits & below)];
        if (has_feature(FEATURE_INSTANCES) && primitive.b.w == PRIMITIVE_INSTANCE) traversal_enter_instance(primitive.a.w, primitive.c.w);
        else traversal_test_triangle(primitive, is_shadow);
        if (is_shadow && traversal_answer == SHADOW_BLOCKED) return false;
    }
    if (traversal_leaves != 0u || traversal_nodes.y > WIDE_LEAF_BITS) return true;
    if (traversal_depth == 0u) return false;

    if (has_feature(FEATURE_INSTANCES) && traversal_depth == traversal_instance_depth) {
        traversal_aim(traversal_ray().origin, traversal_ray().direction);
        traversal_instance = STATIC_BATCH;
        traversal_instance_depth = NONE;
    }
    traversal_nodes = traversal_stack[--traversal_depth];
    if (has_feature(FEATURE_INSTANCES) && traversal_nodes.y <= WIDE_LEAF_BITS) {
        traversal_leaf_node = traversal_nodes.x;
        traversal_leaves = traversal_nodes.y;
        traversal_leaf_bits = TRACER.nodes.at[traversal_leaf_node].children.z;
        traversal_first_primitive = TRACER.nodes.at[traversal_leaf_node].children.y;
    }
    return true;
}
