#include "render/upload/backdrop.h"

#include "kernel/film/composite.h"

static const f32 widest_blur = 0.35f; /* radians: the standard deviation at a blur of 1 */
static const f32 blur_in_texels = 2;  /* the same, in the blurred map */
static const f32 blur_reach = 3;      /* standard deviations that are summed */
static const f32 farthest_fade = 90;  /* in the ground's size: within the catcher's mesh */

static u32 backdrop_kind(const Scene *scene, const Settings *settings) {
    const BackgroundSettings *background = &settings->background;
    if (background->mode == BACKGROUND_IMAGE && scene->backplate.pixels) return BACKDROP_PLATE;
    if (background->mode != BACKGROUND_ENVIRONMENT) return BACKDROP_COLOR;
    return background->blur > 0 && settings->lighting.environment_enabled && scene->environment.pixels
               ? BACKDROP_BLURRED_ENVIRONMENT
               : BACKDROP_ENVIRONMENT;
}

/* From linear Rec. 709. */
static vec3 color_for_kernels(const Backdrop *backdrop, vec3 color) {
    const SrgbOnDisplay *display = &backdrop->display;
    if (srgb_needs_conversion(display))
        color = decode_codes(display_codes_of_light(display, display_light_of_srgb(display, color)));
    return to_working_space(backdrop->working_space, color);
}

static vec4 clean_texel(const Backdrop *backdrop, vec4 texel) {
    texel.xyz = color_for_kernels(backdrop, texel.xyz);
    return is_finite(texel.x + texel.y + texel.z) ? clamp(texel, 0.0f, 1e20f) : vec4(0);
}

/* Each texel of `to` becomes the mean of those whose centres it holds. */
static void shrink(const Backdrop *backdrop, const Image *from, vec4 *to) {
    uvec2 size = backdrop->size;
    const vec4 *texels = from->pixels;
    for (size_t y = 0; y < from->height; y++)
        for (size_t x = 0; x < from->width; x++)
            to[y * size.y / from->height * size.x + x * size.x / from->width] +=
                vec4(clean_texel(backdrop, texels[y * from->width + x]).xyz, 1);
    for (size_t i = 0; i < (size_t)size.x * size.y; i++) to[i] /= to[i].w;
}

/* A Gaussian along the rows, which wrap and grow short toward the poles, or along the columns. */
static void blur_along(const vec4 *from, vec4 *to, uvec2 size, f32 radians, bool along_rows) {
    for (i32 y = 0; y < (i32)size.y; y++) {
        f32 latitude_scale = sin(PI * (f32(y) + 0.5f) / f32(size.y));
        f32 deviation = radians / (along_rows ? 2 * PI * latitude_scale / f32(size.x) : PI / f32(size.y));
        i32 reach = (i32)min(blur_reach * deviation, f32(along_rows ? size.x / 2 : size.y));
        for (i32 x = 0; x < (i32)size.x; x++) to[y * (i32)size.x + x] = vec4(0);
        for (i32 step = -reach; step <= reach; step++) {
            i32 row = along_rows ? y : y + step, shift = along_rows ? step + (i32)size.x : 0;
            f32 weight = exp(-0.5f * square(f32(step) / deviation));
            for (i32 x = 0; x < (i32)size.x && row >= 0 && row < (i32)size.y; x++)
                to[y * (i32)size.x + x] += from[row * (i32)size.x + (x + shift) % (i32)size.x] * weight;
        }
    }
    for (size_t i = 0; i < (size_t)size.x * size.y; i++) to[i] /= to[i].w;
}

static bool upload_picture(Backdrop *backdrop, Device *device, const Scene *scene, Error *error) {
    bool blurs = backdrop->kind == BACKDROP_BLURRED_ENVIRONMENT;
    const Image *image = blurs ? &scene->environment : &scene->backplate;
    f32 radians = max(widest_blur * backdrop->blur, 1e-6f);
    u32 factor = blurs ? max(u32(f32(image->height) * radians / (blur_in_texels * PI)), 1u) : 1;
    backdrop->size = uvec2(max(image->width / factor, 1u), image->height / factor);
    size_t count = (size_t)backdrop->size.x * backdrop->size.y;
    vec4 *texels;
    if (!ALLOCATE(texels, blurs ? 2 * count : count, error)) return false;
    shrink(backdrop, image, texels);
    if (blurs) {
        blur_along(texels, texels + count, backdrop->size, radians, true);
        blur_along(texels + count, texels, backdrop->size, radians, false);
    }
    bool ok = buffer_upload(device, &backdrop->picture, texels, count * sizeof *texels, error);
    free(texels);
    return ok;
}

bool backdrop_display_differs(const Backdrop *backdrop, const SrgbOnDisplay *display) {
    Encoding a = backdrop->display.encoding, b = display->encoding;
    return a.primaries != b.primaries || a.transfer_code != b.transfer_code || a.gamma != b.gamma;
}

bool backdrop_update(Backdrop *backdrop, Device *device, const Scene *scene, const Settings *settings,
                     Encoding encoding, bool pictures_changed, Error *error) {
    u32 kind = backdrop_kind(scene, settings);
    f32 blur = kind == BACKDROP_BLURRED_ENVIRONMENT ? settings->background.blur : 0;
    SrgbOnDisplay display = kind >= BACKDROP_COLOR ? srgb_on_display(encoding) : (SrgbOnDisplay){};
    if (kind == backdrop->kind && blur == backdrop->blur && backdrop->working_space == settings->view.working_space &&
        !backdrop_display_differs(backdrop, &display) && !pictures_changed)
        return true;
    backdrop->kind = kind;
    backdrop->display = display;
    backdrop->blur = blur;
    backdrop->working_space = settings->view.working_space;
    if (kind != BACKDROP_PLATE && kind != BACKDROP_BLURRED_ENVIRONMENT) {
        buffer_free(device, &backdrop->picture);
        return true;
    }
    if (upload_picture(backdrop, device, scene, error)) return true;
    backdrop->kind = BACKDROP_ENVIRONMENT;
    return false;
}

void backdrop_free(Backdrop *backdrop, Device *device) { buffer_free(device, &backdrop->picture); }

bool backdrop_is_wanted(const Settings *settings) {
    return settings->ground.mode == GROUND_SHADOW_CATCHER || settings->background.mode != BACKGROUND_ENVIRONMENT ||
           settings->background.blur > 0;
}

/* The plate covers the picture, about its centre. */
static vec4 plate_frame(vec2 span, uvec2 size) {
    f32 excess = ratio(f32(size.x) * abs(span.y), f32(size.y) * abs(span.x));
    span *= excess > 1 ? vec2(excess, 1) : vec2(1, ratio(1, excess));
    return vec4(span * -0.5f, span);
}

static u32 catcher_material(const Scene *scene, const Settings *settings) {
    const SceneInstance *last = scene->instances.count ? &scene->instances.at[scene->instances.count - 1] : NULL;
    return last && last->is_ground && settings->ground.mode == GROUND_SHADOW_CATCHER
               ? scene->meshes.at[last->mesh].parts.at[0].material
               : NONE;
}

BackdropData backdrop_describe(const Backdrop *backdrop, LightSources sources, const Lights *lights,
                               const Settings *settings, vec2 span) {
    const GroundSettings *ground = &settings->ground;
    SceneData sky = {};
    environment_describe(sources.environment, &settings->lighting, &sky);
    return (BackdropData){
        .color = vec4(color_for_kernels(backdrop, vec3_load(settings->background.color)), 0),
        .ground = vec4(vec3_load(ground->position), ground->size),
        .sky_irradiance = vec4(sources.environment->irradiance * sky.environment_scale, 0),
        .plate_frame = plate_frame(span, backdrop->size),
        .picture = {buffer_address(backdrop->picture)},
        .picture_size = backdrop->size,
        .kind = backdrop->kind,
        .catcher_material = catcher_material(sources.scene, settings),
        .fade_radius = ground->size * (ground->fade > 0 ? min(ground->fade, farthest_fade) : farthest_fade),
        .reflection = ground->reflection,
        .roughness = ground->roughness,
        .first_lamp = lights->runs.triangle_count,
        .has_hidden_lights = lights->runs.some_are_hidden,
    };
}
