/* Widgets from fields: each takes its kind, its range, its name and its tooltip from the table. */
#include "viewer/panels/panels.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* "skyHorizonColor" becomes "Sky horizon color", and "targetGpuMs" "Target GPU ms". */
static void name_of(const char *key, char *name, size_t size) {
    static const char *const capitals[] = {"GPU", "TAA",    "SPP",   "NEE", "ORM", "IOR", "DI", "GI", "UV",
                                           "FOV", "ReSTIR", "VSync", "M",   "K",   "U",   "V",  "Y"};
    name[0] = '\0';
    for (const char *word = key, *end; *word && strcmp(word, "Factor") != 0; word = end) {
        bool abbreviation =
            isupper((unsigned char)word[0]) && isupper((unsigned char)word[1]) && !islower((unsigned char)word[2]);
        for (end = word + 1; *end && (abbreviation || !isupper((unsigned char)*end));) end++;
        int length = (int)(end - word);
        size_t used = strlen(name);
        snprintf(name + used, size - used, "%s%c%.*s", used ? " " : "",
                 (used ? tolower : toupper)((unsigned char)*word), length - 1, word + 1);
        char *written = name + used + (used != 0);
        for (size_t i = 0; i < COUNT_OF(capitals); i++)
            if (strcasecmp(written, capitals[i]) == 0) memcpy(written, capitals[i], strlen(capitals[i]));
    }
}

static f32 label_width(void) { return floor(min(0.5f * gui_available().width, 12 * gui_unit())); }

void row_label(GuiTone tone, const char *text) {
    f32 width = label_width();
    gui_caption(tone, text);
    gui_same_line(max(width, gui_text_width(text) + gui_unit() / 2));
    gui_next_width(-1);
}

void row_of_text(const char *label, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gui_text(GUI_DIM, label);
    gui_same_line(7.5f * gui_unit());
    gui_text(GUI_PLAIN, text);
}

bool row_button(const char *label, u32 position, u32 count, bool enabled, const char *help) {
    if (position) gui_same_line(0);
    f32 left = f32(count - position);
    gui_begin_disabled(!enabled);
    bool pressed = gui_button(label, floor((gui_available().width - 1 - (left - 1) * 0.4f * gui_unit()) / left));
    gui_end_disabled();
    gui_tooltip(help);
    return pressed;
}

bool name_row(const char *button, const char *hint, char *name) {
    gui_push_id(name);
    gui_next_width(-gui_text_width(button) - 1.4f * gui_unit());
    bool given = gui_input("##name", hint, name, NAME_LIMIT + 1, true);
    gui_same_line(0);
    given |= gui_button(button, -1);
    gui_pop_id();
    return given && *name;
}

void begin_list(const char *label, size_t count, size_t most) {
    gui_begin_area(label, (f32(clamp(u32(count), 1u, u32(most))) * 1.27f + 0.3f) * gui_unit(), true);
}

typedef struct {
    const Document *document;
    Catalog catalog;
    const u32 *matches; /* NULL shows all */
    u32 selected, clicked;
    const char *(*note)(const Document *document, u32 index);
} Search;

static void draw_match(void *context, size_t position) {
    Search *search = context;
    u32 index = search->matches ? search->matches[position] : u32(position);
    const char *name = search->catalog.name_at(search->document, index);
    char unnamed[40];
    snprintf(unnamed, sizeof unnamed, "%s %u", search->catalog.noun, index);
    if (gui_row(index, name && *name ? name : unnamed, search->note ? search->note(search->document, index) : "",
                index == search->selected))
        search->clicked = index;
}

u32 search_list(const Document *document, Catalog catalog, char *words, u32 selected, size_t most,
                const char *(*note)(const Document *, u32)) {
    u32 *matches = NULL, count = catalog.count;
    Error error;
    gui_push_id(catalog.noun);
    if (words && catalog.count > most) {
        gui_next_width(-1);
        gui_input("##search", "Search", words, NAME_LIMIT + 1, false);
        if (*words && ALLOCATE(matches, catalog.count, &error)) count = 0;
    }
    for (u32 i = 0; matches && i < catalog.count; i++) {
        const char *name = catalog.name_at(document, i);
        if (name && strcasestr(name, words)) matches[count++] = i;
    }
    Search search = {document, catalog, matches, selected, NONE, note};
    begin_list("list", catalog.count, most);
    gui_rows(count, draw_match, &search);
    if (!matches && selected < count) gui_reveal_row(selected);
    gui_end_area();
    gui_pop_id();
    free(matches);
    return search.clicked;
}

static bool choice_widget(const Field *field, f32 *value) {
    bool changed = false;
    if (!gui_begin_choice("##value", field->choices[u32(*value)].label)) return false;
    for (u32 i = 0; field->choices[i].name; i++) {
        if (!gui_row(i, field->choices[i].label, "", i == u32(*value))) continue;
        *value = f32(i);
        changed = true;
    }
    gui_end_choice();
    return changed;
}

/* A value with no natural range changes by a share of itself, or of the scene's size. */
static f32 drag_speed(const Form *form, const Field *field, const f32 *values) {
    Bounds bounds = form->viewer->status.document.asset->bounds;
    bool is_length = field->high >= UNBOUNDED && (strcasestr(field->help, "scene") || strstr(field->help, "solid")) &&
                     !bounds_are_empty(bounds);
    if (is_length) return length(bounds.high - bounds.low) * (field->count > 1 ? 1e-3f : 2e-4f);
    return 0.005f * (field->low < 0 || field->type == FIELD_COLOR ? 1 : max(abs(values[0]), 1.0f));
}

static const char *meaning_of_zero(const Field *field, const char *otherwise) {
    static const char *const meanings[][2] = {{"gamma", "sRGB curve"}, {"width", "Auto"},        {"height", "Auto"},
                                              {"bounceLimit", "Auto"}, {"radianceClamp", "Off"}, {"sizeLimit", "Auto"}};
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (strcmp(field->key, meanings[i][0]) == 0) return meanings[i][1];
    return otherwise;
}

static bool number_widget(const Form *form, const Field *field, f32 *values) {
    f32 low = field->or_zero ? 0 : (f32)field->low, high = (f32)fmin(field->high, UNBOUNDED);
    bool whole = field->type == FIELD_INTEGER;
    if (field->count > 1 || high > 2e6f || (!whole && high > 1000))
        return gui_drag("##value", values, (int)field->count, drag_speed(form, field, values), low, high, "%.4g");
    const char *format = whole ? "%.0f" : high <= 0.25f ? "%.4f" : high <= 4 ? "%.3f" : "%.2f";
    bool logarithmic = low >= 0 && high >= 50 && !strstr(field->key, "Degrees");
    return gui_slider("##value", values, low, high, values[0] == 0 ? meaning_of_zero(field, format) : format,
                      logarithmic);
}

/* The numbers are linear, and the swatch and its picker are sRGB. */
static bool color_widget(const Field *field, f32 *values) {
    f32 peak = max(max_component(vec3_load(values)), 1.0f), seen[3];
    for (int i = 0; i < 3; i++) seen[i] = srgb_encode(values[i] / peak);
    gui_next_width(-gui_row_height() - 0.45f * gui_unit());
    bool changed = gui_drag("##value", values, 3, 0.005f * peak, 0, (f32)field->high, peak >= 10 ? "%.3g" : "%.2f");
    gui_same_line(0);
    if (!gui_color("##swatch", seen)) return changed;
    for (int i = 0; i < 3; i++) values[i] = srgb_decode(seen[i]) * peak;
    return true;
}

static bool fourth_component_row(const Field *field, f32 *value) {
    bool is_alpha = field->high == 1;
    row_label(GUI_PLAIN, is_alpha ? "Alpha" : "Emissive strength");
    return is_alpha ? gui_slider("##fourth", value, 0, 1, "%.3f", false)
                    : gui_drag("##fourth", value, 1, 0.01f * max(*value, 1.0f), 0, (f32)field->high, "%.4g");
}

static bool value_widget(const Form *form, const Field *field, f32 *values) {
    bool flag = values[0] != 0, changed;
    switch (field->type) {
    case FIELD_BOOLEAN:
        changed = gui_checkbox("##value", &flag);
        values[0] = flag;
        return changed;
    case FIELD_CHOICE: return choice_widget(field, values);
    case FIELD_COLOR: return color_widget(field, values);
    default: return number_widget(form, field, values);
    }
}

static void explain(const Field *field) {
    if (!gui_is_hovered()) return;
    char allowed[256], text[640];
    field_describe(field, allowed, sizeof allowed);
    snprintf(text, sizeof text, "%s\n\n%s: %s", field->help, field->key, allowed);
    gui_tooltip(text);
}

static void draw_field(const Form *form, const Field *field) {
    char name[64];
    f32 values[4] = {};
    for (u32 i = 0; i < field->count; i++) values[i] = (f32)field_get(field, form->edited, i);
    name_of(field->key, name, sizeof name);
    gui_push_id(field);
    row_label(form->initial && field_differs(field, form->shown, form->initial) ? GUI_ACCENT : GUI_PLAIN, name);
    explain(field);
    bool resets = form->initial && gui_was_right_clicked(), changed = value_widget(form, field, values);
    if (field->type != FIELD_COLOR) explain(field);
    if (field->count == 4) changed |= fourth_component_row(field, &values[3]);
    gui_pop_id();
    for (u32 i = 0; (changed || resets) && i < field->count; i++) {
        double value = resets ? field_get(field, form->initial, i) : (double)values[i];
        field_set(field, form->edited, i, field_nearest(field, value));
    }
}

Form form_group(Form form, const char *key) {
    const Field *group = field_find(form.fields, key);
    return (Form){form.viewer, group->members, (const char *)form.shown + group->offset,
                  (char *)form.edited + group->offset,
                  form.initial ? (const char *)form.initial + group->offset : NULL};
}

void form_rows(Form form, const char *first, const char *last) {
    for (const Field *field = first ? field_find(form.fields, first) : form.fields; field->key; field++) {
        if (field->count) draw_field(&form, field);
        if (last && strcmp(field->key, last) == 0) break;
    }
}

void form_row(Form form, const char *key) { form_rows(form, key, key); }

void form_section(Form form, const char *label, bool open_at_first, const char *first, const char *last) {
    if (gui_section(label, open_at_first)) form_rows(form, first, last);
}

bool form_has_changed(Form form) { return field_differs(&(Field)INCLUDE_FIELDS(form.fields), form.shown, form.edited); }

void form_submit(Viewer *viewer, Form form, const char *action, json_t *subject) {
    if (form_has_changed(form)) {
        viewer_act(viewer, action, json_merged(subject, fields_write(form.fields, form.edited, form.shown)));
    } else {
        json_decref(subject);
    }
}

Form settings_form(const Viewer *viewer, SettingsCopies *copies) {
    copies->shown = viewer->status.document.settings;
    copies->shown.view.exposure += document_added_exposure(&viewer->status.document);
    copies->shown.output = document_output(&viewer->status.document);
    copies->edited = copies->shown;
    copies->initial = settings_default();
    settings_apply_profile(&copies->initial, copies->shown.quality.quality_profile);
    settings_apply_denoise_preset(&copies->initial, copies->shown.denoise.preset);
    return (Form){viewer, settings_fields, &copies->shown, &copies->edited, &copies->initial};
}

void settings_submit(Viewer *viewer, Form form) { form_submit(viewer, form, "set_settings", json_object()); }
