/* Every setting does something: changed where it applies, it changes the picture or a stated figure. */
#include "session/fixture.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

/* `with` holds the settings, as --set takes them, under which the keys that start with `key` apply; BUDGET there turns
 * budget control on, and DIM takes a dark scene. `value` replaces the one that would be tried. The first row that fits
 * counts. */
typedef struct {
    const char *key, *with, *value;
} Case;

#define SKY "lighting.skyEnabled=true lighting.intensity=4 "
#define OCIO "view.toneMapper=ocio "
#define CATCHER "ground.mode=shadow_catcher ground.position=0,0.5,0 ground.size=2 ground.reflection=0.5 "
#define HDRI "lighting.environmentEnabled=true "

static const Case cases[] = {
    {"quality.restirBackend", "mode=restir_gi", NULL},
    {"quality.secondaryShadingRate", "pathTracing.varianceThreshold=1", "adaptive_half"},
    {"quality.resolutionMode", "quality.fixedRenderScale=0.5", "fixed"},
    {"quality.fixedRenderScale", "quality.resolutionMode=fixed", NULL},
    {"quality.minRenderScale", "quality.resolutionMode=dynamic BUDGET", "0.5"},
    {"quality.maxRenderScale", "quality.resolutionMode=dynamic", NULL},
    {"quality.referenceSpp", "quality.qualityProfile=reference_still", "2"},
    {"quality.textureSizeLimit", "", "1"},
    {"quality.rayBudget.staticMaxSpp", "pathTracing.maxAdaptiveSPP=4", NULL},
    {"quality.rayBudget.staticBounces", "", "1"},
    {"camera.focusDistance", "camera.apertureRadius=0.1", NULL},
    {"camera.nearClip", "", "3"},
    {"lighting.sunIntensity",
     SKY "lighting.direction=0,-0.3,-1 lighting.sunSize=0.08 camera.yaw=0.6 camera.pitch=0.2 camera.position=0,3,0",
     NULL},
    {"lighting.sunSize", SKY "lighting.direction=0,-0.3,-1 camera.yaw=0.6 camera.pitch=0.2 camera.position=0,3,0",
     "0.08"},
    {"lighting.environmentColorSpace", HDRI, "ACEScg"},
    {"lighting.environmentEnabled", "", NULL},
    {"lighting.environment", HDRI, NULL},
    {"lighting.areaLightIntensity", "lighting.proceduralAreaLights=true", NULL},
    {"ground.mode", "ground.position=0,0.5,0", NULL},
    {"ground.yaw", "ground.mode=floor", NULL},
    {"ground.roughness", CATCHER "ground.mode=floor", NULL},
    {"ground.", CATCHER, NULL},
    {"background.color", "background.mode=color", NULL},
    {"background.blur", HDRI, "1"},
    {"pathTracing.glassBounces", "", "0"},
    {"pathTracing.minBounces", "", "0"},
    {"pathTracing.radianceClamp", "lighting.emissiveTriangleLights=false lighting.emissiveIntensity=30", "1"},
    {"pathTracing.maxAccumSamples", "", "2"},
    {"pathTracing.maxAdaptiveSPP", "quality.rayBudget.staticMaxSpp=4", NULL},
    {"pathTracing.disocclusionBoost", "", "4"},
    {"pathTracing.scheduler", "", "queues"},
    {"restir.reservoirValidation", "mode=restir_gi denoise.albedoSigma=0.05", NULL},
    {"restir.spatialReusePasses", "mode=restir_gi", "1"},
    {"restir.checkerboard", "mode=restir_pt", NULL},
    {"restir.giValidationRay", "mode=restir_gi", NULL},
    {"restir.mClamp", "mode=restir_gi", "2"},
    {"restir.diMClamp", "mode=restir_di", "2"},
    {"restir.reservoirMaxAge", "mode=restir_gi", "1"},
    {"restir.", "mode=restir_gi_di", NULL},
    {"denoise.dlssMode", "denoise.backend=dlss_rr", NULL},
    {"denoise.maxHistoryFrames", "", "2"},
    {"denoise.specularHistoryScale", "denoise.maxHistoryFrames=4", "0"},
    {"denoise.albedoSigma", "", "0.05"},
    {"denoise.jitterMode", "", "off"},
    {"denoise.historyClampSigma", "", "0.5"},
    {"denoise.reactiveThreshold", "denoise.historyClampSigma=0.5", NULL},
    {"denoise.temporalAlphaMax", "denoise.historyClampSigma=0.5", NULL},
    {"denoise.temporalStability", "denoise.historyClampSigma=0.5", NULL},
    {"rtao.", "mode=rtao", NULL},
    {"view.autoExposure", "DIM", NULL},
    {"view.ocioConfig", OCIO, "ocio://cg-config-v1.0.0_aces-v1.3_ocio-v2.1"},
    {"view.display", OCIO, "Display P3 - Display"},
    {"view.viewTransform", OCIO, "Un-tone-mapped"},
    {"view.look", OCIO "lighting.color=0,0,1", "ACES 1.3 Reference Gamut Compression"},
    {"view.lutInput", "view.lut=dark.cube", "ACEScct"},
    {"view.lut", "", "dark.cube"},
    {"view.selectedMaterial", "view.materialFocusMode=isolate", NULL},
    {"", "", NULL},
};

/* Two change no picture of the viewport, and the third only by the clock. The tests of files, of the viewer and of the
 * budget see their effect. */
static bool acts_elsewhere(const char *key) {
    return strcmp(key, "view.png16Bits") == 0 || strstr(key, "navigation.") == key ||
           strcmp(key, "quality.rayBudget.targetGpuMs") == 0;
}

static void set(const char *key, const char *value) {
    Error error;
    assert_ok(session_set(session, key, value, &error), &error);
}

static void make_scene(void) {
    Error error;
    vec4 texels[64];
    for (u32 i = 0; i < 64; i++) texels[i] = vec4(0.2f + 0.1f * (f32)(i * i % 7), 0.3f + 0.1f * (f32)(i % 5), 0.9f, 1);
    assert_ok(image_write("spots.pfm", &(Image){8, 8, PIXEL_RGBA32F, 1, texels}, &error), &error);
    scratch_file("studio/dark.cube", "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
    scratch_file("studio/shapes.mtl",
                 "newmtl Floor\nmap_Kd spots.pfm\nnorm spots.pfm\nPr 0.5\n"
                 "newmtl Glass\nKd 1 1 1\nTf 1 1 1\nillum 7\nNi 1.5\nPr 0\n"
                 "newmtl Glow\nKd 0.5 0.5 0.5\nKe 3 3 3\nnewmtl Metal\nKd 0.9 0.9 0.9\nPm 1\nPr 0.4\n");
    scratch_file(
        "studio/shapes.obj",
        "mtllib shapes.mtl\nvt 0 0\nvt 4 0\nvt 0 4\nv -5 0 5\nv 5 0 5\nv 0 0 -9\nv -2 0 0\nv -1 0 0\nv -1 2 0\n"
        "v 1 0 -1\nv 2 0 0\nv 1 2 -1\nv -1 0 -2\nv 1 0 -2\nv 0 2 -2\n"
        "usemtl Floor\nf 1/1 2/2 3/3\no Pane\nusemtl Glass\nf 4 5 6\no Lamp\nusemtl Glow\nf 7 8 9\n"
        "o Plate\nusemtl Metal\nf 10 11 12\n");
    export_studio("\"intensity\":10", "\"intensity\":0.001");
    write_json("dim.lookdevpt.json",
               "{'schemaVersion': 4, 'scenePath': 'studio.gltf', 'output': {'width': 24, 'height': 16}}");
    write_json("all.lookdevpt.json", "{'schemaVersion': 4, 'scenePath': 'shapes.obj', 'environmentPath': 'spots.pfm',"
                                     "'camera': {'position': [0, 1.2, -4]}, 'output': {'width': 24, 'height': 16},"
                                     "'lighting': {'environmentEnabled': false, 'skyEnabled': true, 'intensity': 4},"
                                     "'quality': {'resolutionMode': 'native', 'rayBudget': {'settleFrames': 2}}}");
}

/* A hash of all that some frames show, in which the camera rests, moves, and rests again, and a part moves. */
static uint64_t outcome(const Case *conditions, const char *key, const char *value) {
    Error error;
    char with[512];
    assert_ok(session_use_device(session, device, &error), &error); /* a new renderer */
    act("load_project",
        strstr(conditions->with, "DIM") ? "{'path': 'dim.lookdevpt.json'}" : "{'path': 'all.lookdevpt.json'}");
    snprintf(with, sizeof with, "%s", conditions->with);
    for (char *rest = with, *word; (word = strsep(&rest, " "));)
        if (strchr(word, '=')) {
            const char *name = strsep(&word, "=");
            set(name, word);
        }
    if (value) set(key, value);
    Viewport viewport;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    viewport.request.budget_control = strstr(conditions->with, "BUDGET");
    ((Scene *)viewport.scene)->instances.at[0].moves = true;
    renderer_invalidate(viewport.renderer, CHANGED_STRUCTURE, 0);
    uint64_t seen = 0;
    for (u32 frame = 0; frame < 14; frame++) {
        if (frame >= 6 && frame < 10) viewport.settings.camera.position[0] += 0.1f;
        if (frame == 8) renderer_invalidate(viewport.renderer, CHANGED_TRANSFORM, 0);
        viewport.request.samples = 1;
        Image image;
        assert_ok(session_frame(session, &viewport, &error) &&
                      session_read_picture(session, LAYER_DISPLAY, &image, &error),
                  &error);
        const RenderStats *stats = renderer_stats(viewport.renderer);
        const u32 figures[] = {stats->ray_queues_active, stats->extra_samples_allowed,
                               (u32)stats->measured.counters[COUNTER_GI_VISIBILITY_RAYS]};
        seen = hash_bytes(hash_bytes(seen, image.pixels, (size_t)image.width * image.height * sizeof(u32)), figures,
                          sizeof figures);
        image_free(&image);
    }
    session_release_viewport(session);
    return seen;
}

/* As --set takes it. */
static void write_other_value(char *text, size_t size, const Field *field, const void *owner) {
    double value = other_value(field, field_get(field, owner, 0));
    if (field->type == FIELD_BOOLEAN || field->type == FIELD_CHOICE) {
        snprintf(text, size, "%s", field->choices ? field->choices[(u32)value].name : value ? "true" : "false");
        return;
    }
    int length = snprintf(text, size, "%g", value);
    for (u32 i = 1; i < field->count; i++)
        length += snprintf(text + length, size - (size_t)length, ",%g", field_get(field, owner, i));
}

/* Gives how many did nothing. */
static u32 try_fields(const Field *fields, const char *prefix, size_t offset) {
    static uint64_t unchanged[COUNT_OF(cases)];
    static Settings settings[COUNT_OF(cases)];
    u32 idle = 0;
    for (const Field *field = fields; field->key; field++) {
        char key[128], value[128];
        snprintf(key, sizeof key, "%s%s%s", prefix, field->key, field->members ? "." : "");
        if (field->members) idle += try_fields(field->members, key, offset + field->offset);
        if (field->members || acts_elsewhere(key)) continue;
        size_t row = 0;
        while (strstr(key, cases[row].key) != key) row++;
        if (!unchanged[row]) {
            unchanged[row] = outcome(&cases[row], key, NULL);
            settings[row] = session_settings(session);
        }
        if (!cases[row].value) write_other_value(value, sizeof value, field, (const char *)&settings[row] + offset);
        if (outcome(&cases[row], key, cases[row].value ? cases[row].value : value) != unchanged[row]) continue;
        print_message("%s does nothing\n", key);
        idle++;
    }
    return idle;
}

static void every_setting_changes_the_picture_or_a_figure(void **) {
    make_scene();
    const Case *plain = &cases[COUNT_OF(cases) - 1];
    assert_true(outcome(plain, "mode", NULL) == outcome(plain, "mode", "baseline"));
    assert_int_equal(try_fields(settings_fields, "", 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(every_setting_changes_the_picture_or_a_figure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
