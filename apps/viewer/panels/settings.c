/* Where each setting is shown. It goes to the first section whose patterns match its path, so a new one appears with
 * its group, or else under More. */
#include "viewer/panels/panels.h"

#include "project/studio.h"
#include "render/back_ends.h"

typedef enum {
    /* Those of the inspector have the values of their SelectableKind. */
    PANEL_VIEWPORT = SELECT_VIEW + 1,
    PANEL_PATH_TRACING,
    PANEL_DENOISE,
    PANEL_RESTIR,
    PANEL_NONE,
} Panel;

static void draw_lens(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    f32 focal_length = camera_focal_length(&document->settings.camera),
        f_stop = camera_f_stop(&document->settings.camera, document_metres_per_unit(document));
    row_label(GUI_PLAIN, "Focal length");
    gui_tooltip("On a sensor that is 24 mm high.");
    if (gui_slider("##focal length", &focal_length, 10, 400, "%.0f mm", true))
        viewer_act(viewer, "set_camera", json_pack("{s:o}", "focalLength", json_float(focal_length)));
    bool blurs = f_stop > 0;
    row_label(GUI_PLAIN, "Depth of field");
    bool changed = gui_checkbox("##blurs", &blurs);
    if (f_stop <= 0) f_stop = 2.8f;
    gui_same_line(0);
    gui_next_width(-1);
    gui_begin_disabled(!blurs);
    changed |= gui_slider("##f-stop", &f_stop, 0.7f, 32, "f/%.1f", true);
    gui_end_disabled();
    if (changed) viewer_act(viewer, "set_camera", json_pack("{s:o}", "fStop", json_float(blurs ? f_stop : 0)));
}

static void draw_focus_buttons(Viewer *viewer) {
    if (row_button("Pick the focus", 0, 1, true, "Then click in the picture. Ctrl+click does the same."))
        viewer->tool = TOOL_FOCUS;
    if (name_row("Save view", "A name for this view", viewer->camera_name) &&
        viewer_act(viewer, "save_camera", json_pack("{s:s}", "name", viewer->camera_name)))
        viewer->camera_name[0] = '\0';
}

static void draw_hdri(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const ImageAsset *picture = document->environment;
    gui_text(GUI_DIM, picture ? *picture->file.path ? path_name(picture->file.path) : "A uniform colour"
                      : document_has_environment(document) ? "The scene's own"
                                                           : "None. Open one, or drag one from the library.");
    if (row_button("Open...", 0, 2, true, "A latitude-longitude image, in place of the default sun and sky."))
        choose_file(viewer, DIALOG_ENVIRONMENT);
    if (row_button("Remove", 1, 2, picture, "Goes back to the scene's own lighting."))
        viewer_act(viewer, "set_environment", json_pack("{s:s}", "path", ""));
}

static void draw_studio(Viewer *viewer) {
    u32 studio = viewer->status.document.studio;
    row_label(GUI_PLAIN, "Studio");
    gui_tooltip("Lights, ground and background, fitted to the scene and placed round the present view.");
    if (choice_box("##studio", studio_choices, &studio))
        start_task(viewer, "Setting up the studio", "set_studio",
                   json_pack("{s:s, s:b}", "studio", studio_choices[studio].name, "camera", false), NULL);
}

static void draw_ground_button(Viewer *viewer) {
    if (row_button("Fit to the scene", 0, 1, true,
                   "Puts the ground under the scene, with the backdrop opposite the camera."))
        viewer_act(viewer, "set_ground", json_pack("{s:b}", "fit", true));
}

static void draw_backplate(Viewer *viewer) {
    const ImageAsset *backplate = viewer->status.document.backplate;
    if (backplate) row_of_text("Backplate", "%s", path_name(backplate->file.path));
    if (row_button("Open a backplate...", 0, 1, true, "A picture behind the scene, which gives no light."))
        choose_file(viewer, DIALOG_BACKPLATE);
}

static void draw_meter_button(Viewer *viewer) {
    if (row_button("Meter now", 0, 1, true, "Sets the exposure for this view and light."))
        start_task(viewer, "Metering", "meter_exposure", json_object(), NULL);
}

static void draw_sizes(Viewer *viewer) {
    static const char *const sizes[][2] = {{"Window", "auto"}, {"720p", "720p"}, {"1080p", "1080p"}, {"4K", "4k"}};
    for (u32 i = 0; i < COUNT_OF(sizes); i++)
        if (row_button(sizes[i][0], i, COUNT_OF(sizes), true, "The size of the picture, apart from the window's."))
            viewer_act(viewer, "set_display_resolution", json_pack("{s:s}", "preset", sizes[i][1]));
}

static void draw_preferences(Viewer *viewer) {
    Preferences shown = viewer->preferences, initial = preferences_default();
    form_rows((Form){viewer, preferences_fields, &shown, &viewer->preferences, &initial},
              "vsync lightTheme gamepadLookSpeed invertGamepad");
}

static void draw_effect(const char *in_effect, const char *fallback) {
    row_label(GUI_DIM, "In effect");
    gui_caption(fallback ? GUI_WARNING : GUI_DIM, in_effect);
    if (fallback) gui_text(GUI_WARNING, fallback);
}

static void draw_mode_effect(Viewer *viewer) {
    draw_effect(mode_choices[viewer->status.stats.mode].label, viewer->status.stats.mode_fallback);
}

static void draw_denoiser_effect(Viewer *viewer) {
    draw_effect(denoiser_choices[viewer->status.stats.denoiser].label, viewer->status.stats.denoiser_fallback);
    if (row_button("Drop the history", 0, 1, true, "The denoiser and TAA start again."))
        viewer_act(viewer, "reset_denoise_history", json_object());
}

static void draw_restir_effect(Viewer *viewer) {
    RenderMode mode = viewer->status.document.settings.mode;
    draw_mode_effect(viewer);
    if (mode == MODE_BASELINE || mode == MODE_RTAO)
        gui_text(GUI_DIM, "The values below apply once a ReSTIR mode is chosen.");
    if (row_button("Drop the reservoirs", 0, 1, true, "Every pixel starts again from fresh samples."))
        viewer_act(viewer, "reset_reservoirs", json_object());
}

typedef struct {
    u32 panel;
    const char *label; /* NULL for rows with no heading */
    const char *patterns;
    void (*before)(Viewer *viewer), (*after)(Viewer *viewer);
    bool is_folded;
    bool repeats; /* it also shows what an earlier section has */
} Section;

#define OPEN .is_folded = false
#define FOLDED .is_folded = true

/* clang-format off */
static const Section sections[] = {
    {PANEL_NONE, NULL, "view.materialFocusMode view.selectedMaterial", FOLDED},

    {PANEL_VIEWPORT, NULL, "quality.qualityProfile", OPEN},
    {PANEL_VIEWPORT, NULL, "view.debugView", OPEN},
    {PANEL_VIEWPORT, "Resolution", "quality.resolutionMode quality.fixedRenderScale quality.minRenderScale "
                                   "quality.maxRenderScale", OPEN},
    {PANEL_VIEWPORT, "Output size", "output.*", .before = draw_sizes},
    {PANEL_VIEWPORT, "Window and gamepad", "", .before = draw_preferences},

    {PANEL_DENOISE, NULL, "denoise.enabled denoise.backend denoise.dlssMode denoise.preset", .after = draw_denoiser_effect},
    {PANEL_DENOISE, "History", "denoise.maxHistoryFrames denoise.temporalAlpha* denoise.historyClampSigma "
                               "denoise.reactiveThreshold denoise.specularHistoryScale", OPEN},
    {PANEL_DENOISE, "Spatial filter", "denoise.atrousPasses denoise.diffuseFilterStrength "
                                      "denoise.specularFilterStrength denoise.varianceScale denoise.strength", OPEN},
    {PANEL_DENOISE, "Edges", "denoise.normalSigma denoise.depthSigma denoise.luminanceSigma denoise.albedoSigma",
     FOLDED},
    {PANEL_DENOISE, "Anti-aliasing", "quality.finalTaa quality.sharpenStrength pathTracing.temporalClamp "
                                     "denoise.cameraJitter denoise.jitterMode denoise.movingJitterScale", OPEN},
    {PANEL_DENOISE, "Stages", "denoise.*", FOLDED},

    {PANEL_PATH_TRACING, NULL, "mode", .after = draw_mode_effect},
    {PANEL_RESTIR, NULL, "mode quality.restirBackend", .after = draw_restir_effect, .repeats = true},
    {PANEL_RESTIR, "Direct light (DI)", "restir.di*", OPEN},
    {PANEL_RESTIR, "Indirect light (GI and PT)", "restir.temporalReuse restir.spatialReusePasses "
                                                 "restir.candidateSamples restir.mClamp", OPEN},
    {PANEL_RESTIR, "Reuse", "restir.*", OPEN},

    {PANEL_PATH_TRACING, "Paths", "pathTracing.bounceLimit pathTracing.glassBounces pathTracing.minBounces "
                                  "pathTracing.radianceClamp pathTracing.energyCompensation", OPEN},
    {PANEL_PATH_TRACING, "When to stop", "quality.referenceSpp pathTracing.maxAccumSamples "
                                         "pathTracing.freezeAccumulation", OPEN},
    {PANEL_PATH_TRACING, "Ray budget", "quality.rayBudget.* quality.secondaryShadingRate", OPEN},
    {PANEL_PATH_TRACING, "Adaptive sampling", "pathTracing.adaptiveSampling pathTracing.maxAdaptiveSPP "
                                              "pathTracing.varianceThreshold pathTracing.disocclusionBoost", FOLDED},
    {PANEL_PATH_TRACING, "Textures", "quality.textureSizeLimit pathTracing.textureFiltering view.normalMapYFlip",
     FOLDED},
    {PANEL_PATH_TRACING, "Light sampling", "lighting.sunNEE lighting.skyNEE lighting.emissiveTriangleLights",
     FOLDED},
    {PANEL_PATH_TRACING, "Ambient occlusion", "rtao.*", FOLDED},

    {SELECT_CAMERA, "Lens", "camera.focusDistance", draw_lens, .after = draw_focus_buttons},
    {SELECT_CAMERA, "Placement", "camera.position camera.yaw camera.pitch camera.roll", OPEN},
    {SELECT_CAMERA, "Projection and clipping", "camera.*", FOLDED},
    {SELECT_CAMERA, "Flying", "navigation.*", FOLDED},

    {SELECT_ENVIRONMENT, "HDRI", "lighting.environment*", .before = draw_hdri},
    {SELECT_ENVIRONMENT, "Sun", "lighting.direction lighting.color lighting.intensity lighting.sun*", OPEN},
    {SELECT_ENVIRONMENT, "Sky", "lighting.sky*", OPEN},
    {SELECT_ENVIRONMENT, "Other light", "lighting.*", FOLDED},

    {SELECT_STUDIO, NULL, "", .before = draw_studio},
    {SELECT_STUDIO, "Background", "background.*", .after = draw_backplate},
    {SELECT_STUDIO, "Ground", "ground.*", .after = draw_ground_button},

    {SELECT_IMAGE, "Exposure and tone", "view.*", .after = draw_meter_button},

    {PANEL_PATH_TRACING, "More", "*", OPEN},
};
/* clang-format on */

typedef struct {
    const Section *section;
    bool draws;
    u32 count;
} Visit;

static bool applies(const Document *document, const char *path) {
    if (path_matches("lighting.environment*", path)) return document_has_environment(document);
    bool has_dlss_scale = dlss_scale(&document->settings) > 0;
    if (path_matches("denoise.dlssMode", path)) return has_dlss_scale;
    if (has_dlss_scale &&
        path_matches("quality.resolutionMode quality.fixedRenderScale quality.minRenderScale quality.maxRenderScale",
                     path))
        return false;
    ResolutionMode mode = document->settings.quality.resolution_mode;
    if (path_matches("quality.fixedRenderScale", path)) return mode == RESOLUTION_FIXED;
    if (path_matches("quality.minRenderScale quality.maxRenderScale", path))
        return mode == RESOLUTION_DYNAMIC || mode == RESOLUTION_AUTO;
    return true;
}

static void visit_setting(const Form *group, const Field *field, const char *path, void *context) {
    Visit *visit = context;
    if (!path_matches(visit->section->patterns, path) || !applies(&group->viewer->status.document, path)) return;
    for (const Section *earlier = sections; !visit->section->repeats && earlier < visit->section; earlier++)
        if (path_matches(earlier->patterns, path)) return;
    Form form = *group;
    if (path_matches("camera.*", path)) form.initial = NULL; /* a camera has no default to go back to */
    visit->count++;
    if (visit->draws) form_field(&form, field);
}

static void draw_panel(Viewer *viewer, u32 panel) {
    const Document *document = &viewer->status.document;
    Settings shown = document->settings, initial = settings_default();
    shown.view.exposure += document_added_exposure(document);
    shown.output = document_output(document);
    settings_apply_profile(&initial, shown.quality.quality_profile);
    settings_apply_denoise_preset(&initial, shown.denoise.preset);
    Settings edited = shown;
    Form form = {viewer, settings_fields, &shown, &edited, &initial};
    for (const Section *section = sections; section < sections + COUNT_OF(sections); section++) {
        Visit visit = {section, false, 0};
        if (section->panel != panel) continue;
        form_visit(form, visit_setting, &visit);
        if ((!visit.count && !section->before) || (section->label && !gui_section(section->label, !section->is_folded)))
            continue;
        visit.draws = true;
        if (section->before) section->before(viewer);
        form_visit(form, visit_setting, &visit);
        if (section->after) section->after(viewer);
    }
    form_submit(viewer, form, "set_settings", json_object());
}

void draw_settings_of(Viewer *viewer, SelectableKind kind) { draw_panel(viewer, kind); }
void draw_viewport_panel(Viewer *viewer) { draw_panel(viewer, PANEL_VIEWPORT); }
void draw_path_tracing_panel(Viewer *viewer) { draw_panel(viewer, PANEL_PATH_TRACING); }
void draw_denoise_panel(Viewer *viewer) { draw_panel(viewer, PANEL_DENOISE); }
void draw_restir_panel(Viewer *viewer) { draw_panel(viewer, PANEL_RESTIR); }
