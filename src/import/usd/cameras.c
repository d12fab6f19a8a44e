/* UsdGeomCamera, whose lens and film are measured in tenths of the stage's unit. */
#include "import/usd/usd.h"

static constexpr f32 LENS_UNIT = 0.1f, ASPECT_LIMIT = 100;

bool usd_add_camera(Usd *usd, const char *prim, const Context *context, Error *error) {
    Scene *scene = usd->scene;
    f32 unit = length(transform_column(context->frame.to_world, 2)),
        focal_length = usd_number(usd, prim, "focalLength", 0);
    f32 width = usd_number(usd, prim, "horizontalAperture", 0), height = usd_number(usd, prim, "verticalAperture", 0);
    if (!(width > 0 && height > 0 && focal_length > 0 && unit > 0)) {
        usd_warn(usd, prim, "This camera is left out, since it has no size or no focal length.");
        return true;
    }
    f32 focus = usd_number(usd, prim, "focusDistance", 0) * unit, stop = usd_number(usd, prim, "fStop", 0);
    Camera camera = {.fov_degrees = clamp(2 * atan2(height / 2, focal_length) * (180 / PI), 0.01f, 179.0f),
                     .orthographic_height =
                         usd_text_is(usd, prim, "projection", "orthographic") ? height * LENS_UNIT * unit : 0,
                     .aperture_radius = focus > 0 ? min(ratio(focal_length * LENS_UNIT * unit, 2 * stop), FAR) : 0,
                     .focus_distance = focus > 0 ? focus : 1};
    UsdValue clipping = usd_numbers(usd, prim, "clippingRange", 2);
    if (clipping.count && clipping.numbers[0] >= 0 && clipping.numbers[1] > clipping.numbers[0]) {
        camera.near_clip = f32(fmin(clipping.numbers[0] * unit, FAR));
        camera.far_clip = clipping.numbers[1] * unit < FAR ? f32(clipping.numbers[1] * unit) : 0;
    }
    static const char *const ignored[] = {"horizontalApertureOffset", "verticalApertureOffset", "exposure"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (usd_number(usd, prim, ignored[i], 0) != 0) usd_warn(usd, prim, "Its %s is ignored.", ignored[i]);
    if (usd_ask(usd, QUERY_TIMES, prim, "focalLength").count > 1)
        usd_warn(usd, prim, "Its focalLength stays as it starts.");
    if (!scene->cameras.count) scene->film_aspect = clamp(width / height, 1 / ASPECT_LIMIT, ASPECT_LIMIT);
    camera_place(&camera, context->frame.to_world);
    return usd_attach(usd, ATTACHED_CAMERA, scene->cameras.count, &context->frame, error) &&
           scene_add_camera(scene, path_name(prim), camera, error);
}
