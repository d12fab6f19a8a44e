/* The panels on the right: Viewport, Path Tracing, Denoise and ReSTIR. */
#include "viewer/panels/panels.h"

static void draw_output_size(Viewer *viewer, Form settings) {
    static const char *const sizes[][2] = {{"Window", "auto"}, {"720p", "720p"}, {"1080p", "1080p"}, {"4K", "4k"}};
    for (u32 i = 0; i < COUNT_OF(sizes); i++)
        if (row_button(sizes[i][0], i, COUNT_OF(sizes), true, "The size of the picture, apart from the window's."))
            viewer_act(viewer, "set_display_resolution", json_pack("{s:s}", "preset", sizes[i][1]));
    form_rows(form_group(settings, "output"), NULL, NULL);
    Form quality = form_group(settings, "quality");
    ResolutionMode mode = viewer->status.document.settings.quality.resolution_mode;
    form_row(quality, "resolutionMode");
    if (mode == RESOLUTION_FIXED) form_row(quality, "fixedRenderScale");
    if (mode == RESOLUTION_DYNAMIC || mode == RESOLUTION_AUTO) form_rows(quality, "minRenderScale", "maxRenderScale");
}

static void draw_comparison(Viewer *viewer) {
    f32 samples = f32(viewer->reference_samples);
    if (row_button("Store this", 0, 2, true, "Keeps the picture as it is, to wipe against after an edit."))
        store_picture(viewer);
    if (row_button("Render reference", 1, 2, true, "Renders an unbiased still of this view, to wipe against."))
        render_reference(viewer);
    row_label(GUI_PLAIN, "Reference samples");
    if (gui_slider("##samples", &samples, 1, 16384, "%.0f", true))
        viewer->reference_samples = u32(clamp(samples, 1.0f, 1048576.0f));
    gui_begin_disabled(!viewer->stored.pixels);
    row_label(GUI_PLAIN, "Wipe");
    gui_checkbox("##wipe", &viewer->wiping);
    gui_end_disabled();
    row_label(GUI_PLAIN, "Pixel inspector");
    gui_checkbox("##inspect", &viewer->inspecting);
}

void draw_viewport_panel(Viewer *viewer) {
    SettingsCopies copies;
    Form settings = settings_form(viewer, &copies), view = form_group(settings, "view"),
         camera = form_group(settings, "camera");
    form_row(form_group(settings, "quality"), "qualityProfile");
    form_row(view, "debugView");
    if (gui_section("Color management", true)) {
        form_rows(view, "autoExposure", "gamma");
        if (row_button("Meter now", 0, 1, true, "Sets the exposure for this view and light."))
            start_task(viewer, "Metering", "meter_exposure", json_object(), NULL);
    }
    camera.initial = NULL;
    if (gui_section("Camera", true)) {
        form_rows(camera, "fovDegrees", "farClip");
        if (row_button("Pick the focus", 0, 1, true, "Then click in the picture. Ctrl+click does the same."))
            viewer->picking_focus = true;
    }
    if (gui_section("Placement and speed", false)) {
        form_rows(camera, "position", "roll");
        form_row(camera, "mirrored");
        form_rows(form_group(settings, "navigation"), NULL, NULL);
    }
    if (gui_section("Ground", false)) form_rows(form_group(settings, "ground"), NULL, NULL);
    if (gui_section("Background", false)) form_rows(form_group(settings, "background"), NULL, NULL);
    if (gui_section("Output size", true)) draw_output_size(viewer, settings);
    if (gui_section("Compare and inspect", true)) draw_comparison(viewer);
    Preferences shown = viewer->preferences, initial = preferences_default();
    form_section((Form){viewer, preferences_fields, &shown, &viewer->preferences, &initial}, "Window and gamepad", true,
                 "vsync", NULL);
    settings_submit(viewer, settings);
}

static void draw_effect(const char *in_effect, const char *fallback) {
    row_label(GUI_DIM, "In effect");
    gui_caption(fallback ? GUI_WARNING : GUI_DIM, in_effect);
    if (fallback) gui_text(GUI_WARNING, fallback);
}

static void draw_mode(const Viewer *viewer, Form settings) {
    form_row(settings, "mode");
    draw_effect(mode_choices[viewer->status.stats.mode].label, viewer->status.stats.mode_fallback);
}

void draw_path_tracing_panel(Viewer *viewer) {
    SettingsCopies copies;
    Form settings = settings_form(viewer, &copies), paths = form_group(settings, "pathTracing"),
         quality = form_group(settings, "quality");
    draw_mode(viewer, settings);
    if (gui_section("Paths", true)) {
        form_rows(paths, "bounceLimit", "minBounces");
        form_row(paths, "radianceClamp");
        form_rows(paths, "energyCompensation", NULL);
    }
    if (gui_section("When to stop", true)) {
        form_row(quality, "referenceSpp");
        form_rows(paths, "maxAccumSamples", "freezeAccumulation");
    }
    if (gui_section("Ray budget", true)) {
        form_rows(form_group(quality, "rayBudget"), NULL, NULL);
        form_row(quality, "secondaryShadingRate");
    }
    form_section(paths, "Adaptive sampling", false, "adaptiveSampling", "disocclusionBoost");
    form_section(form_group(settings, "rtao"), "Ambient occlusion", false, NULL, NULL);
    if (gui_section("Textures", false)) {
        form_row(quality, "textureSizeLimit");
        form_row(form_group(settings, "view"), "normalMapYFlip");
    }
    settings_submit(viewer, settings);
}

void draw_denoise_panel(Viewer *viewer) {
    SettingsCopies copies;
    Form settings = settings_form(viewer, &copies), denoise = form_group(settings, "denoise");
    form_rows(denoise, "enabled", "backend");
    draw_effect(denoiser_choices[viewer->status.stats.denoiser].label, viewer->status.stats.denoiser_fallback);
    form_row(denoise, "preset");
    form_section(denoise, "History", true, "maxHistoryFrames", "specularHistoryScale");
    form_section(denoise, "Spatial filter", true, "atrousPasses", "strength");
    form_section(denoise, "Edges", false, "normalSigma", "albedoSigma");
    if (gui_section("Anti-aliasing", true)) {
        form_rows(form_group(settings, "quality"), "finalTaa", "sharpenStrength");
        form_row(form_group(settings, "pathTracing"), "temporalClamp");
        form_rows(denoise, "cameraJitter", "jitterMode");
        form_row(denoise, "movingJitterScale");
    }
    form_section(denoise, "Stages", false, "splitSignalDenoise", "temporalStability");
    if (row_button("Drop the history", 0, 1, true, "The denoiser and TAA start again."))
        viewer_act(viewer, "reset_denoise_history", json_object());
    settings_submit(viewer, settings);
}

void draw_restir_panel(Viewer *viewer) {
    SettingsCopies copies;
    Form settings = settings_form(viewer, &copies), restir = form_group(settings, "restir");
    draw_mode(viewer, settings);
    form_row(form_group(settings, "quality"), "restirBackend");
    if (copies.shown.mode == MODE_BASELINE || copies.shown.mode == MODE_RTAO)
        gui_text(GUI_DIM, "The values below apply once a ReSTIR mode is chosen.");
    form_section(restir, "Direct light (DI)", true, "diTemporalReuse", "diMClamp");
    form_section(restir, "Indirect light (GI and PT)", true, "temporalReuse", "mClamp");
    form_section(restir, "Reuse", true, "spatialRadius", NULL);
    if (row_button("Drop the reservoirs", 0, 1, true, "Every pixel starts again from fresh samples."))
        viewer_act(viewer, "reset_reservoirs", json_object());
    settings_submit(viewer, settings);
}
