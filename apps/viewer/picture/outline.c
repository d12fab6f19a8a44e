#include "viewer/picture/outline.h"

#include "base/parallel.h"
#include "viewer/gui/canvas.h"
#include "viewer/picture/lens.h"

/* A task fills every triangle of the selection into one band of rows. */
typedef struct {
    const Scene *scene;
    const IndexList *instances;
    Lens lens;
    Image mask;
    u32 band_height;
} Silhouette;

/* Cuts a triangle at a plane just before the camera. Gives the number of corners that are left: 0, 3 or 4. */
static u32 clip_and_project(const Lens *lens, const vec3 points[3], GuiVertex corners[4]) {
    vec3 seen[3] = {lens_project(lens, points[0]), lens_project(lens, points[1]), lens_project(lens, points[2])};
    f32 near = 1e-3f * max(max(seen[0].z, seen[1].z), seen[2].z);
    u32 count = 0;
    for (u32 i = 0; i < 3 && near > 0; i++) {
        u32 next = (i + 1) % 3;
        if (seen[i].z >= near) corners[count++] = (GuiVertex){{seen[i].x, seen[i].y}, .color = UINT32_MAX};
        if ((seen[i].z >= near) == (seen[next].z >= near)) continue;
        vec3 cut = lens_project(lens, mix(points[i], points[next], (near - seen[i].z) / (seen[next].z - seen[i].z)));
        corners[count++] = (GuiVertex){{cut.x, cut.y}, .color = UINT32_MAX};
    }
    return count;
}

static void fill_band(void *context, size_t index) {
    Silhouette *silhouette = context;
    Image *mask = &silhouette->mask;
    u32 top = u32(index) * silhouette->band_height;
    PixelBox band = {0, i32(top), i32(mask->width), i32(min(top + silhouette->band_height, mask->height))};
    for (size_t i = 0; i < silhouette->instances->count; i++) {
        if (silhouette->instances->at[i] >= silhouette->scene->instances.count) continue;
        const SceneInstance *instance = &silhouette->scene->instances.at[silhouette->instances->at[i]];
        const Mesh *mesh = &silhouette->scene->meshes.at[instance->mesh];
        if (instance->hidden || transform_determinant(instance->to_world) == 0) continue;
        for (u32 triangle = 0; triangle < mesh->triangle_count; triangle++) {
            vec3 points[3];
            GuiVertex corners[4];
            for (u32 k = 0; k < 3; k++)
                points[k] =
                    transform_point(instance->to_world, vec3_load(mesh->positions[mesh->triangles[triangle][k]]));
            for (u32 k = 2, count = clip_and_project(&silhouette->lens, points, corners); k < count; k++)
                raster_triangle(mask, band, &corners[0], &corners[k - 1], &corners[k]);
        }
    }
}

/* The edge is inside the silhouette, so that one that fills the picture gets a border. */
static bool collect_edge(const Image *mask, u32 thickness, Outline *outline, Error *error) {
    const u32 *covered = mask->pixels, width = mask->width, down = thickness * width;
    for (u32 y = 0, i = 0; y < mask->height; y++)
        for (u32 x = 0; x < width; x++, i++) {
            if (!covered[i]) continue;
            bool is_inner = x >= thickness && y >= thickness && x + thickness < width && y + thickness < mask->height &&
                            covered[i - thickness] & covered[i + thickness] & covered[i - down] & covered[i + down];
            if (!is_inner && !ARRAY_PUSH(outline, error, i)) return false;
        }
    return true;
}

bool outline_trace(Outline *outline, const Scene *scene, const IndexList *instances, const Camera *camera, u32 width,
                   u32 height, u32 thickness, Error *error) {
    enum { BAND_LIMIT = 4 }; /* each projects every vertex again, so more would gain little */
    outline->count = 0;
    if (!instances->count) return true;
    u32 band_count = min(parallel_thread_count(), u32(BAND_LIMIT));
    Silhouette silhouette = {scene, instances, lens_of(camera, (GuiBox){0, 0, f32(width), f32(height)}),
                             .band_height = (height + band_count - 1) / band_count};
    if (!image_create(&silhouette.mask, width, height, PIXEL_RGBA8, error)) return false;
    parallel_for(band_count, fill_band, &silhouette);
    bool ok = collect_edge(&silhouette.mask, thickness, outline, error);
    image_free(&silhouette.mask);
    return ok;
}

void outline_paint(const Outline *outline, Image *picture, uint32_t color) {
    for (size_t i = 0; i < outline->count; i++) ((u32 *)picture->pixels)[outline->at[i]] = __builtin_bswap32(color);
}
