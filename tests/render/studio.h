/* Small scenes, and pictures of them. Each function fails the test if it cannot do its work. */
#ifndef TESTS_RENDER_STUDIO_H
#define TESTS_RENDER_STUDIO_H

#include "support.h"

#include "render/renderer.h"
#include "scene/shapes.h"

/* Made by studio_open and released by studio_close. At first it is dark and empty, and set for a still. */
typedef struct {
    Scene *scene;
    Settings settings;
    FrameRequest request;
    Renderer *renderer; /* made by the first picture */
    u32 lane_limit;     /* DeviceOptions */
} Studio;

extern const Tracer all_tracers[4];

Studio studio_open(u32 width, u32 height);
void studio_close(Studio *studio);

/* Lambert's. */
SceneMaterial matte(f32 albedo);
SceneMaterial glowing(f32 radiance);
SceneMaterial metal(f32 reflectance, f32 roughness);
SceneMaterial glass(f32 roughness, bool solid);

/* Each gives the index of the new material, or of the new instance. */
u32 add_material(Studio *studio, SceneMaterial material);
/* It faces along cross(u, v), and spans u and v about its centre. */
u32 add_quad(Studio *studio, SceneMaterial material, vec3 center, vec3 u, vec3 v);
u32 add_floor(Studio *studio, SceneMaterial material, f32 size);
u32 add_ball(Studio *studio, SceneMaterial material, vec3 center, f32 radius, u32 rings);
/* A negative size makes its faces look inward. */
u32 add_box(Studio *studio, SceneMaterial material, vec3 center, vec3 size);
void add_light(Studio *studio, SceneLight light);
void set_environment(Studio *studio, f32 radiance);
void look(Studio *studio, vec3 eye, vec3 target, f32 fov_degrees);
void go_interactive(Studio *studio, RenderMode mode, bool raw);

/* From now on, a message of the validation layer ends the program. */
void validate_vulkan(void);
/* Closes the devices, as cmocka's group tear-down. */
int studio_tear_down(void **state);
/* Starts a new renderer on that tracer, whose device stays open until then. */
void studio_start(Studio *studio, Tracer tracer);
void studio_frames(Studio *studio, u32 count);
Image studio_read(Studio *studio, Layer layer);
/* A reference still with the studio's other settings. */
Image studio_still(Studio *studio, Tracer tracer, u32 samples);
f32 studio_still_mean(Studio *studio, Tracer tracer, u32 samples);

vec4 pixel_of(const Image *image, u32 x, u32 y);
/* Of the three channels, over one of `cells` x `cells` cells. */
f32 cell_mean(const Image *image, u32 cells, u32 x, u32 y);
static inline f32 image_mean(const Image *image) { return cell_mean(image, 1, 0, 0); }
/* Adds `weight` of `image`, which it frees, to `sum`, which may be empty. */
void add_image(Image *sum, Image image, f32 weight);
/* The largest difference of a cell's mean, over that of the reference's cell or a fifth of its whole mean. */
f32 worst_cell(const Image *image, const Image *reference, u32 cells);
/* The mean absolute difference over the reference's mean. */
f32 relative_difference(const Image *image, const Image *reference);

#endif
