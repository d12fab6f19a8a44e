/* A convex face becomes a fan, and any other is cut by ear clipping (Meisters 1975) in its own plane. */
#include "import/polygons/face.h"

/* Tests of corners against ears that one face may take. An outline of 100,000 corners needs far fewer. */
static constexpr size_t EAR_TEST_LIMIT = 500000000;

typedef struct {
    vec2 point;
    u32 previous, next;
    bool clipped;
} RingCorner;

typedef struct {
    f32 x;
    u32 corner;
} ReflexCorner;

/* Runs anticlockwise. */
typedef struct {
    RingCorner *corners;
    ReflexCorner *reflex; /* only these can lie in an ear; sorted by x */
    u32 reflex_count;
    size_t test_count;
} Ring;

static bool add_triangle(Indices *triangles, Face face, u32 a, u32 b, u32 c, Error *error) {
    return ARRAY_PUSH(triangles, error, face.first_corner + a) && ARRAY_PUSH(triangles, error, face.first_corner + b) &&
           ARRAY_PUSH(triangles, error, face.first_corner + c);
}

/* Whether each triangle of the fan from the first corner faces the way that the face does. */
static bool is_fan(const Polygons *polygons, Face face, vec3 normal) {
    for (u32 i = 1; i + 1 < face.corner_count; i++)
        if (dot(cross(face_corner(polygons, face, i), face_corner(polygons, face, i + 1)), normal) < 0) return false;
    return true;
}

/* Positive for a left turn. */
static double turn(vec2 a, vec2 b, vec2 c) {
    return ((double)b.x - a.x) * ((double)c.y - a.y) - ((double)b.y - a.y) * ((double)c.x - a.x);
}

static double turn_at(const Ring *ring, u32 corner) {
    const RingCorner *at = &ring->corners[corner];
    return turn(ring->corners[at->previous].point, at->point, ring->corners[at->next].point);
}

static bool coincide(vec2 a, vec2 b) { return a.x == b.x && a.y == b.y; }

static u32 first_reflex_from(const Ring *ring, f32 x) {
    u32 low = 0, high = ring->reflex_count;
    while (low < high) {
        u32 middle = low + (high - low) / 2;
        if (ring->reflex[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(Ring *ring, u32 corner) {
    const RingCorner *at = &ring->corners[corner];
    vec2 a = ring->corners[at->previous].point, b = at->point, c = ring->corners[at->next].point;
    ring->test_count++;
    if (!(turn(a, b, c) > 0)) return coincide(a, b) || coincide(b, c) || coincide(a, c);
    f32 right = max(a.x, max(b.x, c.x));
    for (u32 i = first_reflex_from(ring, min(a.x, min(b.x, c.x))); i < ring->reflex_count && ring->reflex[i].x <= right;
         i++) {
        const RingCorner *other = &ring->corners[ring->reflex[i].corner];
        vec2 p = other->point;
        ring->test_count++;
        /* The bridge to a hole visits its ends twice. */
        if (other->clipped || coincide(p, a) || coincide(p, b) || coincide(p, c)) continue;
        if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0) return false;
    }
    return true;
}

static int compare_reflex(const void *first, const void *second) {
    const ReflexCorner *a = first, *b = second;
    return (a->x > b->x) - (a->x < b->x);
}

static void fill_ring(const Polygons *polygons, Face face, vec3 normal, Ring *ring) {
    vec3 size = abs(normal);
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    u32 count = face.corner_count;
    for (u32 i = 0; i < count; i++) {
        vec3 point = face_corner(polygons, face, i);
        vec2 flat = vec2(point[(axis + 1) % 3], point[(axis + 2) % 3]);
        ring->corners[i] =
            (RingCorner){normal[axis] > 0 ? flat : flat.yx, (i + count - 1) % count, (i + 1) % count, false};
    }
    for (u32 i = 0; i < count; i++)
        if (turn_at(ring, i) <= 0) ring->reflex[ring->reflex_count++] = (ReflexCorner){ring->corners[i].point.x, i};
    qsort(ring->reflex, ring->reflex_count, sizeof *ring->reflex, compare_reflex);
}

static bool clip_ears(Ring *ring, Face face, Indices *triangles, Error *error) {
    u32 corner = 0, misses = 0;
    for (u32 left = face.corner_count; left >= 3;) {
        RingCorner *at = &ring->corners[corner];
        if (ring->test_count > EAR_TEST_LIMIT)
            return FAIL(error, ERROR_LIMIT, "A concave face of %u corners is too intricate. Export triangles.",
                        face.corner_count);
        /* A face that crosses itself may have no ear; any corner then serves. */
        if (left > 3 && misses++ < left && !is_ear(ring, corner)) {
            corner = at->next;
            continue;
        }
        if (!add_triangle(triangles, face, at->previous, corner, at->next, error)) return false;
        ring->corners[at->previous].next = at->next;
        ring->corners[at->next].previous = at->previous;
        at->clipped = true;
        corner = ring->corners[at->next].next; /* skipping one avoids fans of slivers */
        misses = 0;
        left--;
    }
    return true;
}

bool polygons_triangulate(const Polygons *polygons, Face face, Indices *triangles, Error *error) {
    vec3 normal = face.corner_count > 3 ? face_normal(polygons, face) : vec3(0);
    if (face.corner_count <= 3 || is_fan(polygons, face, normal)) {
        for (u32 i = 1; i + 1 < face.corner_count; i++)
            if (!add_triangle(triangles, face, 0, i, i + 1, error)) return false;
        return true;
    }
    Ring ring = {};
    bool ok = ALLOCATE(ring.corners, face.corner_count, error) && ALLOCATE(ring.reflex, face.corner_count, error);
    if (ok) fill_ring(polygons, face, normal, &ring);
    ok = ok && clip_ears(&ring, face, triangles, error);
    free(ring.corners);
    free(ring.reflex);
    return ok;
}
