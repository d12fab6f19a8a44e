/* The camera, the film and the integrator. */
#include "image/primaries.h"
#include "import/pbrt/pbrt.h"

#include <string.h>

bool pbrt_camera(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *type = statement->names[0];
    bool orthographic = strcmp(type, "orthographic") == 0;
    if (!orthographic && strcmp(type, "perspective") != 0)
        pbrt_warn(pbrt, statement->place, "The camera \"%s\" is replaced by a perspective one.", type);
    Transform to_world;
    if (!transform_invert(pbrt->state.transform, &to_world))
        return FAIL(error, ERROR_FORMAT, "The camera's transform is singular.");
    f32 angle = orthographic ? 90 : get_number(statement, "fov", 90), half_height = 1;
    const Parameter *window = get_list(statement, "screenwindow", PARAMETER_FLOAT, 4);
    if (window) {
        const double *sides = window->numbers.at;
        half_height = f32(fabs(sides[3] - sides[2]) / 2);
        if (sides[0] != -sides[1] || sides[2] != -sides[3])
            pbrt_warn(pbrt, window->place, "The screen window is moved to the middle of the view.");
    }
    if (!(angle > 0 && angle < 180 && half_height > 0))
        return FAIL(error, ERROR_FORMAT,
                    "\"fov\" must lie between 0 and 180, and the screen window must have a height.");
    vec3 scale = vec3(length(transform_column(to_world, 0)), length(transform_column(to_world, 1)),
                      length(transform_column(to_world, 2)));
    pbrt->camera = (Camera){
        .fov_degrees = atan2(tanf(angle * (PI / 360)) * half_height * scale.y, scale.z) * (360 / PI),
        .orthographic_height = orthographic ? min(2 * half_height * scale.y, FAR) : 0,
        .aperture_radius = clamp(get_number(statement, "lensradius", 0) * scale.y, 0.0f, FAR),
        .focus_distance = clamp(get_number(statement, "focaldistance", 1e6f) * scale.z, 0.0f, FAR),
    };
    camera_place(&pbrt->camera, to_world);
    pbrt->window_aspect =
        window ? f32(fmin(fabs(window->numbers.at[1] - window->numbers.at[0]) / 2 / half_height, FAR)) : 0;
    pbrt->window_place = statement->place;
    if (abs(scale.x - scale.y) > 0.01f * scale.y)
        pbrt_warn(pbrt, statement->place, "The camera's transform stretches the picture, which is ignored.");
    pbrt->shutter_time = abs(get_number(statement, "shutterclose", 1) - get_number(statement, "shutteropen", 0));
    pbrt->scene->camera_medium = pbrt->state.surface.outside;
    return pbrt_name_system(pbrt, "camera", to_world, error);
}

bool pbrt_add_camera(Pbrt *pbrt, Error *error) {
    Camera camera = pbrt->camera;
    f32 tallness = f32(pbrt->scene->film_height) / f32(pbrt->scene->film_width);
    if (pbrt->window_aspect > 0 && abs(pbrt->window_aspect * tallness - 1) > 0.01f)
        pbrt_warn(pbrt, pbrt->window_place,
                  "The width of the \"screenwindow\" is ignored, so that pixels stay square.");
    if (tallness > 1 && pbrt->window_aspect == 0) {
        camera.fov_degrees = atanf(tanf(camera.fov_degrees * (PI / 360)) * tallness) * (360 / PI);
        camera.orthographic_height *= tallness;
    }
    return scene_add_camera(pbrt->scene, "Camera", camera, error);
}

bool pbrt_film(Pbrt *pbrt, Statement *statement, Error *error) {
    f32 width = get_number(statement, "xresolution", 1280), height = get_number(statement, "yresolution", 720);
    if (min(width, height) < 1 || max(width, height) > IMAGE_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The film must be from 1 to %d pixels on each side.", IMAGE_SIZE_LIMIT);
    pbrt->scene->film_width = u32(width);
    pbrt->scene->film_height = u32(height);
    pbrt->sensitivity = max(get_number(statement, "iso", 100), 0.0f) / 100;
    if (strcmp(statement->names[0], "rgb") != 0)
        pbrt_warn(pbrt, statement->place, "The film \"%s\" is replaced by \"rgb\".", statement->names[0]);
    find_parameter(statement, "filename"); /* only the caller says where a picture goes */
    return true;
}

bool pbrt_integrator(Pbrt *pbrt, Statement *statement, Error *) {
    if (strcmp(statement->names[0], "path") != 0 && strcmp(statement->names[0], "volpath") != 0)
        pbrt_warn(pbrt, statement->place, "The integrator \"%s\" is replaced by path tracing.", statement->names[0]);
    f32 depth = get_number(statement, "maxdepth", 5);
    pbrt->scene->max_bounces = u32(clamp(depth, 1.0f, 1024.0f));
    if (f32(pbrt->scene->max_bounces) != depth)
        pbrt_warn(pbrt, statement->place, "\"maxdepth\" is taken as %u.", pbrt->scene->max_bounces);
    return true;
}

/* None is read, so the parser names each as ignored. */
bool pbrt_option(Pbrt *, Statement *, Error *) { return true; }

bool pbrt_color_space(Pbrt *pbrt, Statement *statement, Error *error) {
    static const struct {
        const char *name;
        Primaries primaries;
    } spaces[] = {
        {"aces2065-1", {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, {0.32168f, 0.33767f}}},
        {"dci-p3", {{0.68f, 0.32f}, {0.265f, 0.69f}, {0.15f, 0.06f}, {0.3127f, 0.329f}}},
        {"rec2020", {{0.708f, 0.292f}, {0.17f, 0.797f}, {0.131f, 0.046f}, {0.3127f, 0.329f}}},
    };
    pbrt->state.to_rec709 = transform_identity();
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strcasecmp(statement->names[0], spaces[i].name) == 0)
            return primaries_to_rec709(spaces[i].primaries, &pbrt->state.to_rec709);
    return strcasecmp(statement->names[0], "srgb") == 0 ||
           FAIL(error, ERROR_FORMAT, "\"%s\" is not a colour space of pbrt-v4.", statement->names[0]);
}
