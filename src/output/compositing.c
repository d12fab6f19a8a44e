#include "output/compositing.h"

#include "kernel/backdrop_data.h"
#include "render/view.h"

#include <stdio.h>

/* OpenEXR's matrices take row vectors, so each of these is a column. */
static json_t *matrix_json(vec4 x, vec4 y, vec4 z, vec4 w) {
    f32 numbers[16];
    for (size_t row = 0; row < 4; row++)
        memcpy(&numbers[4 * row], &(vec4){x[row], y[row], z[row], w[row]}, sizeof(vec4));
    return json_floats(numbers, 16);
}

/* The standard attributes. Camera space has +X right, +Y up and +Z ahead, and NDC runs from (0, 0) at the top left to
 * (1, 1). */
bool add_camera_header(RenderResult *result, const Viewport *viewport, Error *error) {
    const Camera *camera = &viewport->settings.camera;
    View view = view_of_camera(camera, &viewport->request, viewport->request.height);
    f32 unit = scene_metres_per_unit(viewport->scene);
    vec3 eye = view.position.xyz;
    vec4 x = vec4(view.right.xyz, -dot(view.right.xyz, eye)), y = vec4(view.up.xyz, -dot(view.up.xyz, eye)),
         z = vec4(view.forward.xyz, -dot(view.forward.xyz, eye)), one = vec4(0, 0, 0, 1),
         w = view.orthographic ? one : z;
    json_t *header = json_pack("{s:o, s:o, s:o}", "worldToCamera", matrix_json(x, y, z, one), "worldToNDC",
                               matrix_json((x - w * view.corner.x) / view.span.x, (y - w * view.corner.y) / view.span.y,
                                           view.orthographic ? z : one, w),
                               "focus", json_float(camera->focus_distance * unit));
    if (!view.orthographic) header = json_with(header, "nominalFocalLength", json_float(camera_focal_length(camera)));
    if (camera->aperture_radius > 0) header = json_with(header, "aperture", json_float(camera_f_stop(camera, unit)));
    return add_to_header(result, header, error);
}

bool add_light_groups(RenderResult *result, const Viewport *viewport, Error *error) {
    const Scene *scene = viewport->scene;
    for (u32 group = 0; group < FIRST_NAMED_LIGHT_GROUP + scene->light_groups.count; group++) {
        char name[sizeof result->extras->name] = "other_light";
        if (group == ENVIRONMENT_LIGHT_GROUP) snprintf(name, sizeof name, "environment_light");
        if (group >= FIRST_NAMED_LIGHT_GROUP)
            snprintf(name, sizeof name, "light_%s", scene->light_groups.at[group - FIRST_NAMED_LIGHT_GROUP]);
        if (!renderer_read_light_group(viewport->renderer, group,
                                       render_result_add_extra(result, EXTRA_LIGHT_GROUP, name), error))
            return false;
    }
    return true;
}
