/* A material in the inspector, but for its textures. Its sections and labels are those of material_fields. */
#include "viewer/panels/panels.h"

#include "project/materials.h"

enum { SECTION_LIMIT = 32 };

static json_t *subject(u32 material) { return json_pack("{s:i}", "index", material); }

typedef struct {
    const char *names[SECTION_LIMIT];
    bool is_used[SECTION_LIMIT]; /* something in it differs from a plain material */
    u32 count;
} Sections;

static const char *section_of(const Field *field) { return field->section ? field->section : "Other"; }

/* The form's initial values are those of a plain material. */
static void note_section(const Form *group, const Field *field, const char *, void *context) {
    Sections *sections = context;
    u32 i = 0;
    while (i < sections->count && strcmp(sections->names[i], section_of(field)) != 0) i++;
    if (i == SECTION_LIMIT) return;
    sections->count = max(sections->count, i + 1);
    sections->names[i] = section_of(field);
    sections->is_used[i] |= field_differs(field, group->shown, group->initial);
}

typedef struct {
    const char *section;
    bool weights; /* only a layer's weight, which comes first; else all the rest */
    bool is_mix;
} Rows;

static void draw_row(const Form *group, const Field *field, const char *path, void *context) {
    const Rows *rows = context;
    bool is_weight = field->label && strcmp(field->label, "Weight") == 0;
    if (strcmp(section_of(field), rows->section) == 0 && is_weight == rows->weights &&
        (rows->is_mix || strcmp(path, "mixAmount") != 0))
        form_field(group, field);
}

static void draw_properties(Viewer *viewer, u32 index) {
    /* From the bottom layer to the top one, as OpenPBR lists them. A section that is not here follows these. */
    Sections sections = {{"Base", "Specular", "Transmission", "Subsurface", "Translucency", "Flakes", "Thin film",
                          "Coat", "Sheen", "Fuzz", "Emission"},
                         .is_used = {true}};
    while (sections.names[sections.count]) sections.count++;
    u32 layer_count = sections.count;
    const Document *document = &viewer->status.document;
    const SceneMaterial *shown = document_material(document, index);
    SceneMaterial edited = *shown, plain = material_default();
    Form form = {viewer, material_fields, shown, &edited, &plain};
    form_visit(form, note_section, &sections);
    form.initial = &document->asset->scene->materials.at[index];
    for (u32 i = 0; i < sections.count; i++) {
        if (!gui_section(sections.names[i], sections.is_used[i] && i < layer_count)) continue;
        for (int pass = 0; pass < 2; pass++)
            form_visit(form, draw_row, &(Rows){sections.names[i], pass == 0, shown->kind == MATERIAL_MIX});
    }
    form_submit(viewer, form, "set_material", subject(index));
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
    gui_separator();
    gui_text(GUI_DIM, "A preset keeps it in the library, for every project.");
    if (name_row("Keep", "A name for the preset", viewer->preset_name) &&
        viewer_act(viewer, "save_material_preset",
                   json_with(subject(index), "preset", json_string(viewer->preset_name)))) {
        viewer->preset_name[0] = '\0';
        viewer->library.is_listed = false;
    }
}

static void draw_buttons(Viewer *viewer, u32 index) {
    const Document *document = &viewer->status.document;
    FocusMode focus = document->settings.view.material_focus_mode;
    static const struct {
        const char *label, *help;
        FocusMode mode;
    } modes[] = {{"Isolate", "Blacks out every other material.", FOCUS_ISOLATE},
                 {"Dim", "Darkens every other material.", FOCUS_DIM}};
    for (u32 i = 0; i < COUNT_OF(modes); i++)
        if (row_button(focus == modes[i].mode ? "Show all" : modes[i].label, i, 3, true, modes[i].help))
            viewer_act(viewer, "set_material_view",
                       json_pack("{s:i, s:s}", "selectedMaterial", index, "focusMode",
                                 focus_choices[focus == modes[i].mode ? FOCUS_NORMAL : modes[i].mode].name));
    if (row_button("Reset", 2, 3, table_find(document->materials, index), "Puts it back as it was imported."))
        viewer_act(viewer, "reset_material", subject(index));
}

void draw_material(Viewer *viewer, u32 index) {
    static const struct {
        const char *label;
        void (*draw)(Viewer *viewer, u32 material);
    } tabs[] = {{"Properties", draw_properties}, {"Textures", draw_texture_tab}, {"Variants", draw_variants}};
    draw_buttons(viewer, index);
    if (!gui_begin_tabs("material")) return;
    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        if (!gui_begin_tab(tabs[i].label, false)) continue;
        gui_push_number(index);
        tabs[i].draw(viewer, index);
        gui_pop_id();
        gui_end_tab();
    }
    gui_end_tabs();
}
