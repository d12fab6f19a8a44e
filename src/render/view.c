#include "render/view.h"

View view_of_camera(const Camera *camera, f32 aspect, u32 rows) {
    CameraAxes axes = camera_axes(camera);
    bool orthographic = camera->orthographic_height > 0;
    f32 height = orthographic ? camera->orthographic_height : 2.0f * tanf(camera->fov_degrees * (PI / 360.0f));
    vec2 span = vec2(height * aspect, -height);
    return (View){.position =
                      vec4(vec3_load(camera->position), camera->focus_distance > 0 ? camera->aperture_radius : 0.0f),
                  .right = vec4(axes.right, 0.0f),
                  .up = vec4(axes.up, 0.0f),
                  .forward = vec4(axes.forward, camera->focus_distance),
                  .corner = span * -0.5f,
                  .span = span,
                  .clip = {camera->near_clip, camera->far_clip > 0 ? camera->far_clip : FAR},
                  .pixel_size = height / (f32)rows,
                  .orthographic = orthographic};
}

View view_crop(View view, vec2 corner, vec2 size) {
    view.corner += view.span * corner;
    view.span *= size;
    return view;
}
