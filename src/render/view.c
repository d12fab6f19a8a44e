#include "render/view.h"

View view_of_camera(const Camera *camera, const FrameRequest *request, u32 rows) {
    vec4 region = request->region.z > 0 ? request->region : vec4(0, 0, 1, 1);
    f32 aspect = (f32)request->width / (f32)request->height * (region.w / region.z);
    CameraAxes axes = camera_axes(camera);
    bool orthographic = camera->orthographic_height > 0;
    f32 height = orthographic ? camera->orthographic_height : 2.0f * tanf(camera->fov_degrees * (PI / 360.0f));
    vec2 span = vec2(height * aspect, -height);
    View whole = {.position =
                      vec4(vec3_load(camera->position), camera->focus_distance > 0 ? camera->aperture_radius : 0.0f),
                  .right = vec4(axes.right, 0.0f),
                  .up = vec4(axes.up, 0.0f),
                  .forward = vec4(axes.forward, camera->focus_distance),
                  .corner = span * -0.5f,
                  .span = span,
                  .clip = {camera->near_clip, camera->far_clip > 0 ? camera->far_clip : FAR},
                  .pixel_size = height * region.w / (f32)rows,
                  .orthographic = orthographic};
    return view_crop(whole, region.xy, region.zw);
}

View view_crop(View view, vec2 corner, vec2 size) {
    view.corner += view.span * corner;
    view.span *= size;
    return view;
}
