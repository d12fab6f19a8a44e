#include "studio.h"

const Tracer all_tracers[4] = {TRACER_EMBREE, TRACER_BVH, TRACER_PIPELINE, TRACER_QUERY};

static Error error;
enum { MOST_LANES = 16 };
static Device *devices[TRACER_QUERY + 1], *limited_cpus[MOST_LANES + 1];

Studio studio_open(u32 width, u32 height) {
    Studio studio = {scene_create(&error), settings_default(), {.width = width, .height = height}, NULL, 0};
    assert_ok(studio.scene, &error);
    settings_apply_profile(&studio.settings, PROFILE_REFERENCE_STILL);
    studio.settings.lighting.intensity = 0;
    studio.settings.lighting.sky_enabled = false;
    studio.settings.quality.resolution_mode = RESOLUTION_NATIVE;
    return studio;
}

void studio_close(Studio *studio) {
    renderer_free(studio->renderer);
    scene_free(studio->scene);
}

SceneMaterial matte(f32 albedo) {
    SceneMaterial material = material_default();
    vec3_store(material.base_color, vec3(albedo));
    material.specular = 0;
    return material;
}

SceneMaterial glowing(f32 radiance) {
    SceneMaterial material = matte(0);
    vec3_store(material.emissive, vec3(radiance));
    material.emissive[3] = 1;
    return material;
}

SceneMaterial metal(f32 reflectance, f32 roughness) {
    SceneMaterial material = matte(reflectance);
    material.metallic = 1;
    material.roughness = roughness;
    return material;
}

SceneMaterial glass(f32 roughness, bool solid) {
    SceneMaterial material = material_default();
    material.transmission = 1;
    material.thickness = solid;
    material.roughness = roughness;
    return material;
}

u32 add_material(Studio *studio, SceneMaterial material) {
    assert_ok(scene_add_material(studio->scene, material, &error), &error);
    return (u32)studio->scene->materials.count - 1;
}

static u32 add_mesh(Studio *studio, Mesh *mesh, vec3 x, vec3 y, vec3 z, vec3 center) {
    assert_ok(scene_add_object(studio->scene, NULL, mesh, transform_from_columns(x, y, z, center), &error), &error);
    return (u32)studio->scene->instances.count - 1;
}

u32 add_quad(Studio *studio, SceneMaterial material, vec3 center, vec3 u, vec3 v) {
    Mesh mesh;
    assert_ok(shape_quad(&mesh, add_material(studio, material), &error), &error);
    return add_mesh(studio, &mesh, u, v, normalize(cross(u, v)) * length(u), center);
}

u32 add_floor(Studio *studio, SceneMaterial material, f32 size) {
    return add_quad(studio, material, vec3(0.0f), vec3(0, 0, size), vec3(size, 0, 0));
}

u32 add_ball(Studio *studio, SceneMaterial material, vec3 center, f32 radius, u32 rings) {
    Mesh mesh;
    assert_ok(shape_sphere(&mesh, rings, add_material(studio, material), &error), &error);
    return add_mesh(studio, &mesh, vec3(radius, 0, 0), vec3(0, radius, 0), vec3(0, 0, radius), center);
}

u32 add_box(Studio *studio, SceneMaterial material, vec3 center, vec3 size) {
    Mesh mesh;
    assert_ok(shape_box(&mesh, add_material(studio, material), &error), &error);
    if (size.x < 0) mesh_reverse_winding(&mesh);
    size = abs(size);
    return add_mesh(studio, &mesh, vec3(size.x, 0, 0), vec3(0, size.y, 0), vec3(0, 0, size.z), center);
}

void add_light(Studio *studio, SceneLight light) {
    vec3_store(light.color, vec3(1.0f));
    assert_ok(scene_add_light(studio->scene, light, &error), &error);
}

void set_environment(Studio *studio, f32 radiance) {
    image_free(&studio->scene->environment);
    assert_ok(image_create(&studio->scene->environment, 1, 1, PIXEL_RGBA32F, &error), &error);
    *(vec4 *)studio->scene->environment.pixels = vec4(radiance);
    studio->settings.lighting.environment_enabled = true;
}

void look(Studio *studio, vec3 eye, vec3 target, f32 fov_degrees) {
    camera_look_at(&studio->settings.camera, eye, target);
    studio->settings.camera.fov_degrees = fov_degrees;
}

void go_interactive(Studio *studio, RenderMode mode, bool raw) {
    settings_apply_profile(&studio->settings, PROFILE_INTERACTIVE_GAME);
    studio->settings.mode = mode;
    studio->request.raw = raw;
}

void studio_start(Studio *studio, Tracer tracer) {
    Device **device = studio->lane_limit ? &limited_cpus[studio->lane_limit] : &devices[tracer];
    DeviceOptions options = {.kind = tracer == TRACER_EMBREE ? DEVICE_CPU : DEVICE_VULKAN,
                             .tracer = tracer,
                             .lane_limit = studio->lane_limit};
    if (!*device) assert_ok(*device = device_open(options, &error), &error);
    renderer_free(studio->renderer);
    studio->renderer = renderer_create(*device, &error);
    assert_ok(studio->renderer && renderer_set_scene(studio->renderer, studio->scene, &studio->settings, &error),
              &error);
}

int studio_tear_down(void **) {
    for (size_t i = 0; i < COUNT_OF(devices); i++) device_close(devices[i]);
    for (size_t i = 0; i < COUNT_OF(limited_cpus); i++) device_close(limited_cpus[i]);
    return 0;
}

void studio_frames(Studio *studio, u32 count) {
    for (u32 i = 0; i < count; i++)
        assert_ok(renderer_frame(studio->renderer, &studio->settings, &studio->request, &error), &error);
}

Image studio_read(Studio *studio, Layer layer) {
    Image image;
    assert_ok(renderer_read(studio->renderer, layer, &image, &error), &error);
    return image;
}

Image studio_still(Studio *studio, Tracer tracer, u32 samples) {
    Studio still = *studio;
    still.renderer = NULL;
    settings_apply_profile(&still.settings, PROFILE_REFERENCE_STILL);
    still.request.samples = still.request.sample_limit = samples;
    studio_start(&still, tracer);
    studio_frames(&still, 1);
    Image image = studio_read(&still, LAYER_BEAUTY);
    assert_int_equal(renderer_stats(still.renderer)->total_non_finite_samples, 0);
    renderer_free(still.renderer);
    return image;
}

f32 studio_still_mean(Studio *studio, Tracer tracer, u32 samples) {
    Image image = studio_still(studio, tracer, samples);
    f32 mean = image_mean(&image);
    image_free(&image);
    return mean;
}

vec4 pixel_of(const Image *image, u32 x, u32 y) { return ((const vec4 *)image->pixels)[(size_t)y * image->width + x]; }

f32 cell_mean(const Image *image, u32 cells, u32 x, u32 y) {
    double sum = 0, count = 0;
    for (u32 row = y * image->height / cells; row < (y + 1) * image->height / cells; row++)
        for (u32 column = x * image->width / cells; column < (x + 1) * image->width / cells; column++, count++)
            sum += average(pixel_of(image, column, row).xyz);
    return (f32)(sum / count);
}

void add_image(Image *sum, Image image, f32 weight) {
    if (!sum->pixels) assert_ok(image_create(sum, image.width, image.height, PIXEL_RGBA32F, &error), &error);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        ((vec4 *)sum->pixels)[i] += ((const vec4 *)image.pixels)[i] * weight;
    image_free(&image);
}

f32 worst_cell(const Image *image, const Image *reference, u32 cells) {
    f32 worst = 0, least = 0.2f * image_mean(reference);
    for (u32 i = 0; i < cells * cells; i++) {
        f32 expected = cell_mean(reference, cells, i % cells, i / cells);
        worst = max(worst, abs(cell_mean(image, cells, i % cells, i / cells) - expected) / max(expected, least));
    }
    return worst;
}

f32 relative_difference(const Image *image, const Image *reference) {
    double sum = 0;
    for (u32 y = 0; y < image->height; y++)
        for (u32 x = 0; x < image->width; x++)
            sum += average(abs(pixel_of(image, x, y).xyz - pixel_of(reference, x, y).xyz));
    return (f32)(sum / ((double)image->width * image->height)) / image_mean(reference);
}

void validate_vulkan(void) {
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", true);
    setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", true);
    setenv("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn", true);
    setenv("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK", true);
}
