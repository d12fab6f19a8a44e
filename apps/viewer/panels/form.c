/* Widgets from fields: each takes its kind, its range, its name and its tooltip from the table. */
#include "viewer/panels/panels.h"

#include "kernel/film/tonemap.h"

#include <stdio.h>

enum { PATH_LENGTH = 128 };
static const f32 longest_slider = 16384; /* larger whole numbers are typed */

static bool is_length(const Form *form, Unit unit) { return unit.symbol == length_unit(form->viewer).symbol; }

/* In the unit that is shown. A value with no natural range changes by a share of itself, or of the scene's size. */
static f32 drag_speed(const Form *form, const Field *field, Unit unit, const f32 *values) {
    Bounds bounds = form->viewer->bounds;
    if (strcmp(unit.symbol, "°") == 0) return 0.5f;
    if (is_length(form, unit) && !bounds_are_empty(bounds) && (field->count > 1 || values[0] == 0))
        return length(bounds.high - bounds.low) * unit.factor * (field->count > 1 ? 1e-3f : 2e-4f);
    return 0.005f * (field->low < 0 ? 1 : max(abs(values[0]), is_length(form, unit) ? 0.01f : 1.0f));
}

/* The unit of several numbers is in their label, since they have no room for it. */
static const char *digits_of(const Field *field, Unit unit, f32 high, bool drags) {
    if (field->type == FIELD_INTEGER || strcmp(unit.symbol, " K") == 0) return "%.0f";
    if (strstr(unit.symbol, "°")) return high < 10 ? "%.2f" : "%.1f";
    if (field->count > 1) return path_matches("mm nm", unit.symbol + (*unit.symbol != 0)) ? "%.1f" : "%.3f";
    return drags ? "%.4g" : high <= 0.25f ? "%.4f" : high <= 4 ? "%.3f" : "%.2f";
}

static bool number_widget(const Form *form, const Field *field, Unit unit, f32 *values) {
    f32 low = (field->or_zero ? 0 : (f32)field->low) * unit.factor,
        high = (f32)fmin(field->high, UNBOUNDED) * unit.factor;
    bool is_kelvin = strcmp(unit.symbol, " K") == 0,
         drags = field->count > 1 || (field->type != FIELD_INTEGER && !is_kelvin && high > 1000) || high > 2e6f;
    f32 shown[4], before[4];
    for (u32 i = 0; i < field->count; i++) shown[i] = before[i] = values[i] * unit.factor;
    char format[32];
    const char *zero = field->count == 1 && values[0] == 0 ? field_zero_text(field) : NULL;
    snprintf(format, sizeof format, "%s%s", zero ? zero : digits_of(field, unit, high, drags),
             zero || field->count > 1 ? "" : unit.symbol);
    bool logarithmic = low >= 0 && high >= 50 && !is_kelvin && !strstr(unit.symbol, "°");
    if (!(drags ? gui_drag("##value", shown, (int)field->count, drag_speed(form, field, unit, shown), low, high, format)
                : gui_slider("##value", shown, low, min(high, longest_slider), format, logarithmic)))
        return false;
    for (u32 i = 0; i < field->count; i++)
        if (shown[i] != before[i]) values[i] = shown[i] / unit.factor;
    return true;
}

/* The numbers are linear, and the swatch and its picker are sRGB. */
static bool color_widget(const Field *field, f32 *values) {
    f32 peak = max(max_component(vec3_load(values)), 1.0f), seen[3];
    for (int i = 0; i < 3; i++) seen[i] = srgb_encode(values[i] / peak);
    bool picked = gui_color("##swatch", seen);
    for (int i = 0; picked && i < 3; i++) values[i] = srgb_decode(seen[i]) * peak;
    gui_same_line(0);
    gui_next_width(-1);
    return gui_drag("##value", values, 3, 0.005f * peak, 0, (f32)field->high, peak >= 10 ? "%.3g" : "%.2f") || picked;
}

static bool fourth_component_row(const Field *field, f32 *value) {
    bool is_alpha = field->high == 1;
    row_label(GUI_PLAIN, is_alpha ? "Alpha" : "Strength");
    return is_alpha ? gui_slider("##fourth", value, 0, 1, "%.3f", false)
                    : gui_drag("##fourth", value, 1, 0.01f * max(*value, 1.0f), 0, (f32)field->high, "%.4g");
}

static bool value_widget(const Form *form, const Field *field, Unit unit, f32 *values) {
    bool flag = values[0] != 0, changed;
    u32 index = 0;
    switch (field->type) {
    case FIELD_BOOLEAN:
        changed = gui_checkbox("##value", &flag);
        values[0] = flag;
        return changed;
    case FIELD_CHOICE:
        index = u32(values[0]);
        changed = choice_box("##value", field->choices, &index);
        values[0] = f32(index);
        return changed;
    case FIELD_TEXT:
        index = u32(values[0]);
        changed = color_text_widget(form->viewer, field, &index);
        values[0] = f32(index);
        return changed;
    case FIELD_COLOR: return color_widget(field, values);
    default: return number_widget(form, field, unit, values);
    }
}

/* The tooltip gives the key and its range as files have them. */
static void explain(const Field *field, const char *label) {
    if (!gui_is_hovered()) return;
    char allowed[256], text[768];
    field_describe(field, allowed, sizeof allowed);
    snprintf(text, sizeof text, "%s\n%s\n\n%s: %s", label, field->help, field->key, allowed);
    gui_tooltip(text);
}

void form_field(const Form *form, const Field *field) {
    char label[64];
    f32 values[4] = {};
    Unit unit = field_unit(form->viewer, field);
    for (u32 i = 0; i < field->count; i++) values[i] = (f32)field_get(field, form->edited, i);
    field_label(field, label, sizeof label);
    if (field->count > 1 && *unit.symbol)
        snprintf(label + strlen(label), sizeof label - strlen(label), " (%s)", unit.symbol + (*unit.symbol == ' '));
    gui_push_id(field);
    row_label(form->initial && field_differs(field, form->shown, form->initial) ? GUI_ACCENT : GUI_PLAIN, label);
    explain(field, label);
    bool resets = form->initial && gui_was_right_clicked(), changed = value_widget(form, field, unit, values);
    if (field->count == 4) changed |= fourth_component_row(field, &values[3]);
    gui_pop_id();
    for (u32 i = 0; (changed || resets) && i < field->count; i++) {
        double value = resets ? field_get(field, form->initial, i) : (double)values[i];
        field_set(field, form->edited, i, field_nearest(field, value));
    }
}

static void visit_group(const Form *form, char path[PATH_LENGTH], FieldVisitor *visit, void *context) {
    size_t start = strlen(path);
    for (const Field *field = form->fields; field->key; field++) {
        bool is_group = field->type == FIELD_GROUP;
        snprintf(path + start, PATH_LENGTH - start, "%s%s", field->key, is_group && *field->key ? "." : "");
        if (is_group) {
            Form group = {form->viewer, field->members, (const char *)form->shown + field->offset,
                          (char *)form->edited + field->offset,
                          form->initial ? (const char *)form->initial + field->offset : NULL};
            visit_group(&group, path, visit, context);
        } else if (field->count) {
            visit(form, field, path, context);
        }
    }
}

void form_visit(Form form, FieldVisitor *visit, void *context) {
    visit_group(&form, (char[PATH_LENGTH]){}, visit, context);
}

bool path_matches(const char *patterns, const char *path) {
    for (size_t length; *patterns; patterns += length + (patterns[length] != '\0')) {
        length = strcspn(patterns, " ");
        bool is_prefix = patterns[length - 1] == '*';
        if (strncmp(patterns, path, length - is_prefix) == 0 && (is_prefix || !path[length])) return true;
    }
    return false;
}

static void draw_if_it_matches(const Form *group, const Field *field, const char *path, void *patterns) {
    if (path_matches(patterns, path)) form_field(group, field);
}

void form_rows(Form form, const char *patterns) { form_visit(form, draw_if_it_matches, (void *)patterns); }

bool form_has_changed(Form form) { return field_differs(&(Field)INCLUDE_FIELDS(form.fields), form.shown, form.edited); }

void form_submit(Viewer *viewer, Form form, const char *action, json_t *subject) {
    if (form_has_changed(form)) {
        viewer_act(viewer, action, json_merged(subject, fields_write(form.fields, form.edited, form.shown)));
    } else {
        json_decref(subject);
    }
}
