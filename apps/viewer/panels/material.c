/* The Material panel, but for its textures. */
#include "viewer/panels/panels.h"

#include "project/materials.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *subject(u32 material) { return json_pack("{s:i}", "index", material); }

static void draw_properties(Viewer *viewer, u32 index) {
    const Document *document = &viewer->status.document;
    const SceneMaterial *shown = document_material(document, index);
    SceneMaterial edited = *shown;
    Form core = {viewer, material_fields, shown, &edited, &document->asset->scene->materials.at[index]};
    Form layers = form_group(core, "gltfExtensions");
    form_rows(core, "baseColor", "emissive");
    if (shown->kind == MATERIAL_MIX) form_row(core, "mixAmount");
    if (gui_section("Specular", true)) {
        form_rows(layers, "specularFactor", "ior");
        form_row(layers, "specularColorFactor");
    }
    if (gui_section("Glass", shown->transmission > 0)) {
        form_rows(layers, "transmissionFactor", "dispersion");
        form_rows(layers, "thicknessFactor", "attenuationDistance");
    }
    form_section(layers, "Clear coat", shown->clearcoat > 0, "clearcoatFactor", "clearcoatIor");
    form_section(layers, "Sheen", false, "sheenColorFactor", "sheenRoughnessFactor");
    form_section(layers, "Anisotropy", false, "anisotropyStrength", "anisotropyRotation");
    if (gui_section("Thin film", false)) {
        form_rows(layers, "iridescenceFactor", "iridescenceIor");
        form_row(layers, "iridescenceThickness");
    }
    form_section(layers, "Translucency", false, "diffuseTransmissionFactor", "diffuseTransmissionColorFactor");
    form_section(core, "OpenPBR", false, "diffuseRoughness", "fuzzRoughness");
    form_section(core, "Flakes and triplanar", false, "flakeCoverage", "triplanarBlend");
    form_section(core, "Normal, bump and alpha", false, "normalStrength", "doubleSided");
    form_section(core, "Model", false, "kind", "internalReflection");
    form_submit(viewer, core, "set_material", subject(index));
}

static void draw_variants(Viewer *viewer, u32 index) {
    const Table *variants = viewer->status.document.variants;
    gui_text(GUI_DIM, "A variant keeps this material's present state in the project, to switch back to.");
    if (name_row("Save", "A name for the variant", viewer->variant_name) &&
        viewer_act(viewer, "save_material_variant",
                   json_with(subject(index), "variant", json_string(viewer->variant_name))))
        viewer->variant_name[0] = '\0';
    for (u32 i = 0; i < table_count(variants); i++) {
        const MaterialVariant *variant = table_at(variants, i);
        if (variant->material_index != index) continue;
        gui_push_id(variant);
        const char *action = gui_button("Apply", 0) ? "apply_material_variant" : NULL;
        gui_same_line(0);
        if (gui_button("Delete", 0)) action = "delete_material_variant";
        gui_same_line(0);
        gui_caption(GUI_PLAIN, variant->name);
        gui_pop_id();
        if (action) viewer_act(viewer, action, json_with(subject(index), "variantIndex", json_integer(i)));
    }
}

static void draw_presets(Viewer *viewer, u32 index) {
    Error error;
    if (!viewer->presets) viewer->presets = session_call(viewer->session, "list_material_presets", NULL, NULL, &error);
    const json_t *presets = json_object_get(viewer->presets, "presets");
    gui_text(GUI_DIM, "Click one to give the material its look.");
    begin_list("presets", json_array_size(presets), 14);
    for (size_t i = 0; i < json_array_size(presets); i++) {
        const json_t *preset = json_array_get(presets, i);
        const char *name = json_text_or(preset, "name", "");
        if (!gui_row(i, name, json_text_or(preset, "category", ""), false)) continue;
        json_t *params = json_with(subject(index), "preset", json_string(name));
        if (json_object_get(preset, "path")) {
            start_task(viewer, "Applying the preset", "apply_material_preset", params, NULL);
        } else {
            viewer_act(viewer, "apply_material_preset", params);
        }
    }
    gui_end_area();
    if (!name_row("Save", "Keep this material as a preset", viewer->preset_name) ||
        !viewer_act(viewer, "save_material_preset",
                    json_with(subject(index), "preset", json_string(viewer->preset_name))))
        return;
    viewer->preset_name[0] = '\0';
    json_decref(viewer->presets);
    viewer->presets = NULL;
}

static const char *material_note(const Document *document, u32 index) {
    return table_find(document->materials, index)          ? "edited"
           : document->asset->material_uses[index].is_used ? ""
                                                           : "unused";
}

static void draw_selection(Viewer *viewer, u32 index) {
    const Document *document = &viewer->status.document;
    const char *name = document_material(document, index)->name;
    char text[NAME_LIMIT + 64];
    snprintf(text, sizeof text, "%.128s  (%" PRIu64 " triangles)", name && *name ? name : "Unnamed",
             document->asset->material_uses[index].triangle_count);
    gui_text(GUI_ACCENT, text);
    FocusMode focus = document->settings.view.material_focus_mode;
    static const struct {
        const char *label, *help;
        FocusMode mode;
    } modes[] = {{"Isolate", "Blacks out every other material.", FOCUS_ISOLATE},
                 {"Dim", "Darkens every other material.", FOCUS_DIM}};
    for (u32 i = 0; i < COUNT_OF(modes); i++)
        if (row_button(focus == modes[i].mode ? "Show all" : modes[i].label, i, 4, true, modes[i].help))
            viewer_act(viewer, "set_material_view",
                       json_pack("{s:s}", "focusMode",
                                 focus_choices[focus == modes[i].mode ? FOCUS_NORMAL : modes[i].mode].name));
    if (row_button("Frame", 2, 4, true, "Moves the camera to what has this material.")) frame_material(viewer);
    if (row_button("Reset", 3, 4, table_find(document->materials, index), "Puts it back as it was imported."))
        viewer_act(viewer, "reset_material", subject(index));
}

void draw_material_panel(Viewer *viewer) {
    static const struct {
        const char *label;
        void (*draw)(Viewer *viewer, u32 material);
    } tabs[] = {{"Properties", draw_properties},
                {"Textures", draw_texture_tab},
                {"Variants", draw_variants},
                {"Presets", draw_presets}};
    const Document *document = &viewer->status.document;
    Catalog materials = material_catalog(document);
    u32 index = document->settings.view.selected_material;
    if (index >= materials.count) {
        gui_text(GUI_DIM, "The scene has no materials.");
        return;
    }
    u32 clicked = search_list(document, materials, viewer->material_search, index, 6, material_note);
    if (clicked != NONE)
        viewer_act_unrecorded(viewer, "set_material_view", json_pack("{s:i}", "selectedMaterial", clicked));
    draw_selection(viewer, index);
    if (!gui_begin_tabs("material")) return;
    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        if (!gui_begin_tab(tabs[i].label, false)) continue;
        gui_begin_area("content", 0, false);
        tabs[i].draw(viewer, index);
        gui_end_area();
        gui_end_tab();
    }
    gui_end_tabs();
}
