/* The lights of the live scene. */
#include "import/spectrum.h"
#include "project/live_state.h"
#include "project/objects.h"

static const double white_kelvins = 6500;

static SceneLight studio_light(const Document *document, int which) {
    static const f32 places[][3] = {{-1.1f, 1.2f, -1}, {1.4f, 0.6f, -0.7f}, {0.3f, 1.3f, 1.3f}};
    static const f32 colors[][3] = {{1, 0.74f, 0.42f}, {0.55f, 0.78f, 1}, {1, 0.82f, 0.55f}};
    Bounds bounds = bounds_are_empty(document->asset->bounds) ? (Bounds){vec3(-1), vec3(1)} : document->asset->bounds;
    f32 radius = 0.5f * length(bounds.high - bounds.low);
    SceneLight light = {.name = "Studio light",
                        .type = LIGHT_RECTANGLE,
                        .intensity = document->settings.lighting.area_light_intensity,
                        .size = {0.5f * radius, 0.5f * radius}};
    vec3_store(light.position, (bounds.low + bounds.high) * 0.5f + vec3_load(places[which]) * radius);
    vec3_store(light.direction, -normalize(vec3_load(places[which])));
    vec3_store(light.color, vec3_load(colors[which]));
    return light;
}

static f32 studio_intensity(const Document *document) {
    const LightingSettings *lighting = &document->settings.lighting;
    return lighting->procedural_area_lights ? lighting->area_light_intensity : 0;
}

bool live_lights_differ(const Document *a, const Document *b) {
    return a->lights != b->lights || a->studio != b->studio || studio_intensity(a) != studio_intensity(b) ||
           (a->objects != b->objects && document_light_count(b));
}

/* An edit that left a light where the file has it lets the animation move it. */
static void follow_animation(f32 value[3], const f32 imported[3], const f32 posed[3]) {
    if (length(vec3_load(value) - vec3_load(imported)) == 0) vec3_store(value, vec3_load(posed));
}

/* A black body's colour against that of white, with a luminance of 1. */
static vec3 temperature_tint(f32 kelvins) {
    vec3 tint = max(spectrum_to_rgb(&(double){kelvins}, 1, SPECTRUM_LIGHT), vec3(0)) /
                spectrum_to_rgb(&white_kelvins, 1, SPECTRUM_LIGHT);
    return tint / luminance(tint);
}

/* Groups past the limit share one more number, so that a render that needs them can tell. */
static u32 group_number(Scene *scene, const char *name) {
    if (!*name) return 0;
    for (u32 i = 0; i < scene->light_groups.count; i++)
        if (i == LIGHT_GROUP_LIMIT || strcmp(scene->light_groups.at[i], name) == 0) return i + 1;
    scene->light_groups.at[scene->light_groups.count++] = (char *)name;
    return u32(scene->light_groups.count);
}

static void apply_edit(Scene *scene, const LightEdit *edit, SceneLight *light) {
    vec3_store(light->direction, normalize_or(vec3_load(light->direction), vec3(0, -1, 0)));
    if (edit->options.temperature > 0)
        vec3_store(light->color, vec3_load(light->color) * temperature_tint(edit->options.temperature));
    light->hidden_from_camera = !edit->options.visible_to_camera;
    light->group = group_number(scene, edit->group);
}

void live_place_lights(LiveScene *live, const Document *document) {
    const Scene *imported = document->asset->scene;
    Scene *scene = &live->scene;
    ObjectPose main_pose = document_object_pose(document, MAIN_ID);
    scene->lights.count = scene->light_groups.count = 0;
    for (u32 i = 0, count = document_light_count(document); i < count; i++) {
        SceneLight light;
        u32 index = document_light_at(document, i, &light);
        const SceneLight *posed = index < imported->lights.count ? &live->posed.lights.at[index] : NULL;
        const LightEdit *edit = table_find(document->lights, index);
        ObjectPose parent = edit ? document_object_pose(document, edit->parent) : main_pose;
        if (index == NONE || (posed && posed->hidden) || !document_light_edit(document, index).options.enabled ||
            !parent.visible)
            continue;
        if (posed) {
            follow_animation(light.position, imported->lights.at[index].position, posed->position);
            follow_animation(light.direction, imported->lights.at[index].direction, posed->direction);
        }
        if (edit) apply_edit(scene, edit, &light);
        light = light_transform(light, parent.to_world);
        if (is_finite(length(vec3_load(light.position)) + light.radius + light.size[0] + light.size[1]) ||
            !parent.edited)
            scene->lights.at[scene->lights.count++] = light;
    }
    for (int i = 0; i < STUDIO_LIGHT_COUNT && studio_intensity(document) > 0; i++)
        scene->lights.at[scene->lights.count++] = studio_light(document, i);
}
