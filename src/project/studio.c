#include "project/studio.h"

#include "project/objects.h"

#define DEGREES(angle) ((angle) * (PI / 180))

const Choice studio_choices[] = {
    {"none", "None", {}}, {"product", "Product", {}}, {"white", "White", {}}, {"outdoor", "Outdoor", {}}, {}};

/* From the front right, a little above, through a short telephoto lens. A model's front faces -Z. */
static const f32 three_quarters_yaw = DEGREES(-32), three_quarters_pitch = DEGREES(-16), studio_focal_length = 70;
static const f32 studio_padding = 1.25f;

enum { STUDIO_LIGHT_LIMIT = 4 };

typedef struct {
    const char *name;
    LightType type;
    LightRig rig;
    f32 temperature;
} StudioLight;

typedef struct {
    StudioLight lights[STUDIO_LIGHT_LIMIT];
    vec3 horizon, zenith; /* the radiance of the sky, which fills the shadows and gives metals a gradient */
    vec3 background;
    f32 fade;
} StudioPlan;

/* A key high on the left models the form, a weak fill opens the shadows, and a strip behind draws the outline. White
 * stays just short of clipping. */
static const StudioPlan plans[] = {
    [STUDIO_PRODUCT] = {.lights = {{"Key", LIGHT_RECTANGLE, .rig = {DEGREES(-56), DEGREES(44), 4, {2.6f, 2.6f}, 1.9f}},
                                   {"Fill", LIGHT_RECTANGLE, .rig = {DEGREES(60), DEGREES(22), 4.5f, {2, 3}, 0.35f}},
                                   {"Rim", LIGHT_RECTANGLE,
                                    .rig = {DEGREES(145), DEGREES(48), 3.6f, {3, 1.2f}, 0.85f}}},
                        .horizon = {0.12f, 0.12f, 0.12f},
                        .zenith = {0.28f, 0.28f, 0.28f},
                        .background = {0.72f, 0.72f, 0.72f},
                        .fade = 3},
    [STUDIO_WHITE] = {.lights = {{"Key", LIGHT_RECTANGLE, .rig = {DEGREES(-45), DEGREES(52), 3.5f, {3, 3}, 1.3f}},
                                 {"Fill", LIGHT_RECTANGLE, .rig = {DEGREES(55), DEGREES(26), 4, {2.5f, 3.2f}, 0.3f}}},
                      .horizon = {0.3f, 0.3f, 0.3f},
                      .zenith = {0.45f, 0.45f, 0.45f},
                      .background = {1, 1, 1},
                      .fade = 1.5f},
    [STUDIO_OUTDOOR] = {.lights = {{"Sun", LIGHT_SPHERE, {DEGREES(-58), DEGREES(40), 60, {2.4f}, 2.3f}, 5400}},
                        .horizon = {0.4f, 0.45f, 0.52f},
                        .zenith = {0.16f, 0.27f, 0.52f},
                        .background = {0.62f, 0.6f, 0.55f}},
};

/* The sides of a camera's picture: their outward normals, and how far the scene reaches along each. */
typedef struct {
    vec3 normals[5]; /* right, left, top, bottom, and toward the camera */
    f32 reaches[5];
    vec3 origin;
    bool turns; /* each vertex stands for its circle about the vertical through the origin */
} Frustum;

static void widen_frustum(void *context, vec3 point) {
    Frustum *frustum = context;
    vec3 arm = point - frustum->origin;
    for (size_t i = 0; i < COUNT_OF(frustum->normals); i++) {
        vec3 normal = frustum->normals[i];
        f32 reach = frustum->turns ? normal.y * arm.y + length(normal.xz) * length(arm.xz) : dot(normal, arm);
        frustum->reaches[i] = max(frustum->reaches[i], reach);
    }
}

/* Pushes each side of the picture against the vertices, and takes the camera to where the sides meet. Framing the box
 * instead would leave a round or an open thing small and off centre. */
static void frame_tightly(const Document *document, Camera *camera, bool turns) {
    CameraAxes axes = camera_axes(camera);
    ShotSubject subject = document_subject(document);
    f32 rise = tanf(DEGREES(camera->fov_degrees / 2)) / studio_padding, run = rise * document_aspect(document);
    Frustum frustum = {{axes.right - axes.forward * run, -axes.right - axes.forward * run,
                        axes.up - axes.forward * rise, -axes.up - axes.forward * rise, -axes.forward},
                       {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY},
                       subject.center,
                       turns};
    document_visit_vertices(document, node_of_object(NONE), widen_frustum, &frustum);
    const f32 *reach = frustum.reaches;
    f32 distance = max((reach[0] + reach[1]) / (2 * run), (reach[2] + reach[3]) / (2 * rise));
    if (!(distance > 0 && distance < 1e3f * subject.radius)) {
        camera_frame(camera, (Bounds){subject.center - subject.radius, subject.center + subject.radius},
                     document_aspect(document), 1);
        return;
    }
    camera->focus_distance = max(distance, reach[4] + subject.radius / 2);
    vec3_store(camera->position, subject.center + axes.right * (reach[0] - reach[1]) / 2 +
                                     axes.up * (reach[2] - reach[3]) / 2 - axes.forward * camera->focus_distance);
}

ShotSubject document_subject(const Document *document) {
    Bounds bounds = document_node_bounds(document, node_of_object(NONE));
    f32 radius = bounds_are_empty(bounds) ? 0 : length(bounds.high - bounds.low) / 2;
    const Field *range = field_find(ground_fields, "size");
    if (!(radius >= range->low && radius <= range->high && length(bounds.low) <= range->high))
        return (ShotSubject){.center = {0, 0.5f, 0}, .radius = 1};
    return (ShotSubject){bounds_center(bounds), bounds_base(bounds), radius};
}

bool document_is_bare(const Document *document) {
    const SceneAsset *asset = document->asset;
    const Scene *scene = asset->scene;
    return *asset->path && !scene->has_own_lighting && !scene->cameras.count && !document_has_environment(document) &&
           !bounds_are_empty(asset->bounds);
}

void document_fit_ground(Document *document) {
    ShotSubject subject = document_subject(document);
    GroundSettings *ground = &document->settings.ground;
    vec3_store(ground->position, subject.base);
    ground->size = subject.radius;
    ground->yaw = document->settings.camera.yaw;
}

bool draft_use_backplate(Draft *draft, const char *reference, Error *error) {
    Document *document = &draft->document;
    ImageAsset *picture = *reference ? draft_load_image_asset(draft, reference, true, error) : NULL;
    if (*reference && !picture) return false;
    image_asset_release(document->backplate);
    document->backplate = picture;
    BackgroundMode *mode = &document->settings.background.mode;
    if (picture || *mode == BACKGROUND_IMAGE) *mode = picture ? BACKGROUND_IMAGE : BACKGROUND_ENVIRONMENT;
    return true;
}

void light_place(LightEdit *edit, LightRig rig, ShotSubject subject, f32 camera_yaw) {
    SceneLight *light = &edit->light;
    vec3 toward = camera_axes(&(Camera){.yaw = camera_yaw - rig.azimuth, .pitch = -rig.elevation}).forward;
    f32 distance = rig.distance * subject.radius;
    vec3_store(light->position, subject.center - toward * distance);
    vec3_store(light->direction, toward);
    vec3_store(edit->options.target, subject.center);
    edit->options.targeted = true;
    light->size[0] = rig.size[0] * subject.radius;
    light->size[1] = rig.size[1] * subject.radius;
    light->radius = light->size[0] / 2;
    /* A rectangle counts as a disc of its area. */
    f32 area = rig.size[0] * rig.size[1];
    f32 irradiance_of_unit = light->type == LIGHT_DIRECTIONAL ? 1
                             : light->type == LIGHT_RECTANGLE ? area / (square(rig.distance) + area / PI)
                             : light->type == LIGHT_SPHERE    ? PI * square(light->radius / distance)
                                                              : 1 / square(distance);
    light->intensity = min(rig.irradiance / irradiance_of_unit, (f32)UNBOUNDED / 2);
}

static bool remove_studio(Draft *draft, Error *error) {
    Document *document = &draft->document;
    for (u32 i = table_count(document->lights); i--;) {
        const LightEdit *edit = table_at(document->lights, i);
        if (edit->of_studio && !draft_remove_light(draft, edit->index, error)) return false;
    }
    Settings *settings = &document->settings;
    settings->ground = settings_default().ground;
    settings->background = settings_default().background;
    settings->lighting = default_lighting(document->asset->scene);
    settings->lighting.environment_enabled = document_has_environment(document);
    if (document->environment) settings->lighting.intensity = 0;
    return true;
}

static void light_sky(LightingSettings *lighting, const StudioPlan *plan) {
    lighting->intensity = 0;
    lighting->sky_enabled = true;
    lighting->environment_enabled = false;
    vec3_store(lighting->sky_color, vec3(0));
    vec3_store(lighting->sky_ground_color, plan->horizon);
    vec3_store(lighting->sky_horizon_color, plan->horizon);
    vec3_store(lighting->sky_zenith_color, plan->zenith);
}

static bool add_lights(Draft *draft, const StudioPlan *plan, Error *error) {
    const Document *document = &draft->document;
    ShotSubject subject = document_subject(document);
    for (const StudioLight *light = plan->lights; light < plan->lights + STUDIO_LIGHT_LIMIT && light->name; light++) {
        LightEdit edit = document_initial_light(document, NONE);
        edit.of_studio = true;
        edit.light.type = light->type;
        edit.options.temperature = light->temperature;
        memcpy(edit.group, light->name, strlen(light->name));
        light_place(&edit, light->rig, subject, document->settings.camera.yaw);
        if (!draft_add_light(draft, edit, light->name, error)) return false;
    }
    return true;
}

bool draft_set_studio(Draft *draft, Studio studio, StudioFraming framing, Error *error) {
    Document *document = &draft->document;
    Settings *settings = &document->settings;
    if (studio == STUDIO_NONE && document->studio == STUDIO_NONE) return true;
    if (!remove_studio(draft, error)) return false;
    document->studio = studio;
    if (studio == STUDIO_NONE) return true;
    const StudioPlan *plan = &plans[studio];
    if (framing.moves_camera) {
        settings->camera = settings_default().camera;
        settings->camera.yaw = three_quarters_yaw;
        settings->camera.pitch = three_quarters_pitch;
        camera_set_focal_length(&settings->camera, studio_focal_length);
        if (framing.fov_degrees > 0) settings->camera.fov_degrees = framing.fov_degrees;
        frame_tightly(document, &settings->camera, framing.turns);
    }
    light_sky(&settings->lighting, plan);
    settings->view.auto_exposure = false;
    settings->view.exposure = 0;
    settings->ground.mode = GROUND_SHADOW_CATCHER;
    settings->ground.fade = plan->fade;
    settings->background.mode = BACKGROUND_COLOR;
    vec3_store(settings->background.color, plan->background);
    document_fit_ground(document);
    return add_lights(draft, plan, error);
}
