/* Small pictures beside the frame: one that meters exposure, and single pixels that answer probes. */
#include "render/state.h"
#include "render/view.h"

enum { PROBE_SAMPLES = 64 };

bool renderer_side_picture(Renderer *renderer, RenderJob job, u32 width, u32 height, u32 samples, Image *image,
                           Error *error) {
    Film *film = &renderer->side_film;
    return film_start(film, renderer->device, width, height, false, 0, error) &&
           film_add(film, job, samples, 0, error) && device_submit(renderer->device, SIDE_WORK_TAG, error) &&
           film_read(film, renderer->device, SUM_BEAUTY, image, error);
}

static void describe_hit(const Renderer *renderer, const ProbeResult *result, View view, Probe *probe) {
    const Geometry *geometry = &renderer->scene->geometry;
    u32 part = geometry->triangles[result->hit.triangle].w;
    InstanceSource source = geometry->sources[result->hit.instance];
    probe->hit = true;
    probe->light = source.light;
    probe->instance = result->hit.instance == STATIC_BATCH ? geometry->parts[part].owner : source.instance;
    if (probe->instance != NONE) {
        const MeshPlace *place = &geometry->places.at[geometry->standings.at[probe->instance].place];
        probe->part = part - place->first_part;
        probe->triangle = result->hit.triangle - place->first_triangle;
        probe->material = geometry->parts[part].material;
    }
    probe->distance = result->distance;
    probe->depth = dot(result->position.xyz - view.position.xyz, view.forward.xyz);
    vec3_store(probe->position, result->position.xyz);
    vec3_store(probe->geometric_normal, result->geometric_normal.xyz);
    vec3_store(probe->shading_normal, result->normal.xyz);
    vec3_store(probe->base_color, result->base_color.xyz);
    vec3_store(probe->emissive, result->emission.xyz);
    probe->occlusion = result->occlusion;
    probe->uv[0] = result->uv.x;
    probe->uv[1] = result->uv.y;
    probe->roughness = result->roughness;
    probe->metallic = result->metallic;
}

static bool estimate_view(Renderer *renderer, RenderJob job, u32 view, f32 radiance[3], Error *error) {
    Image image;
    job_set_view(&job, view);
    if (!renderer_side_picture(renderer, job, 1, 1, PROBE_SAMPLES, &image, error)) return false;
    vec3_store(radiance, ((const vec4 *)image.pixels)->xyz);
    image_free(&image);
    return true;
}

static bool read_shown(Renderer *renderer, vec2 point, Probe *probe, Error *error) {
    if (!renderer->shows_film)
        return realtime_probe(&renderer->realtime, renderer->device, point, probe->radiance, &probe->history_confidence,
                              error);
    const Film *film = &renderer->film;
    size_t pixel = (size_t)(point.y * (f32)film->height) * film->width + (size_t)(point.x * (f32)film->width);
    vec4 sum;
    if (!device_read(renderer->device, film->sums[SUM_BEAUTY].buffer, pixel * sizeof sum, &sum, sizeof sum, error))
        return false;
    BackdropSum behind = {};
    if (film->extras.backdrop.buffer && !device_read(renderer->device, film->extras.backdrop.buffer,
                                                     pixel * sizeof behind, &behind, sizeof behind, error))
        return false;
    vec3_store(probe->radiance, composite_radiance(composite_of_sums(sum, behind, film->sample_count)));
    probe->history_confidence = 1;
    return true;
}

bool renderer_probe(Renderer *renderer, f32 x, f32 y, Probe *probe, Error *error) {
    *probe = (Probe){.instance = NONE, .part = NONE, .triangle = NONE, .material = NONE, .light = NONE};
    if (!renderer_has_picture(renderer, error) || !renderer_upload_changes(renderer, false, error)) return false;
    vec2 point = clamp(vec2(x, y), 0.0f, 0.99999f),
         pixel = 1.0f / vec2((f32)renderer->request.width, (f32)renderer->request.height);
    RenderJob job = renderer_side_job(renderer);
    View *view = &job.parameters.frame.view;
    *view = view_crop(*view, point - 0.5f * pixel, pixel);
    if (!estimate_view(renderer, job, VIEW_DIRECT_NEE, probe->direct_radiance, error) ||
        !estimate_view(renderer, job, VIEW_INDIRECT, probe->indirect_radiance, error))
        return false;
    ProbeResult result;
    if (!film_probe(&renderer->side_film, job, &result, error) ||
        !device_submit(renderer->device, SIDE_WORK_TAG, error))
        return false;
    if (result.hit.triangle != NONE) describe_hit(renderer, &result, *view, probe);
    return read_shown(renderer, point, probe, error);
}
