/* The Render dialog. Its rows are the parameters of the action `render`, so a new one appears by itself. */
#include "viewer/panels/panels.h"

#include "output/output.h"
#include "scene/animation.h"
#include "session/actions.h"

enum { FORMAT_EXR = 3, DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080, OFFERED_FILE_LIMIT = 16 };

static const Choice formats[] = {{".png", "PNG", {}},
                                 {".jpg", "JPEG", {}},
                                 {".webp", "WebP, still or animated", {}},
                                 [FORMAT_EXR] = {".exr", "OpenEXR", {}},
                                 {".hdr", "Radiance HDR", {}},
                                 {}};

static const char size_keys[] = "width height", quality_keys[] = "spp seconds noise uniform denoise seed",
                  exr_keys[] = "layers cryptomatte lightGroups half compression",
                  sequence_keys[] = "allVariants turntable spin spinEnvironment first last fps overwrite";

const char *render_suffix(const Viewer *viewer) { return formats[viewer->render_format].name; }

static vec2 render_size(const Viewer *viewer) {
    OutputSettings output = document_output(&viewer->status.document);
    bool has_size = output.width && output.height;
    return vec2(f32(json_number_or(viewer->render_params, "width", has_size ? output.width : DEFAULT_WIDTH)),
                f32(json_number_or(viewer->render_params, "height", has_size ? output.height : DEFAULT_HEIGHT)));
}

f32 render_aspect(const Viewer *viewer) { return render_size(viewer).x / render_size(viewer).y; }

/* Those that the user has set, and the defaults that the dialog shows. */
static json_t *shown_params(const Viewer *viewer) {
    vec2 size = render_size(viewer);
    json_t *params = json_pack("{s:i, s:i, s:i, s:b, s:i}", "width", i32(size.x), "height", i32(size.y), "spp",
                               output_default_samples(&viewer->status.document.settings, &viewer->status.device),
                               "denoise", true, "fps", DEFAULT_FRAMES_A_SECOND);
    json_object_update(params, viewer->render_params);
    return params;
}

static void set_param(Viewer *viewer, const char *key, json_t *value) {
    viewer->render_params = json_with(viewer->render_params ? viewer->render_params : json_object(), key, value);
}

/* A number that the action may go without is 0 while it does. */
static void draw_param(Viewer *viewer, const Field *param, const json_t *params) {
    static Field fields[2]; /* its address is part of the widget's identity, which must last from frame to frame */
    *fields = *param;
    fields->count = 1;
    fields->offset = 0;
    fields->or_zero = param->low > 0 && !path_matches("width height fps", param->key);
    if (param->type == FIELD_BOOLEAN) fields->high = 1;
    u32 shown = 0, edited;
    const json_t *value = json_object_get(params, param->key);
    if (value && param->type == FIELD_CHOICE) {
        shown = choice_read(param->choices, value);
    } else if (value) {
        field_set(fields, &shown, 0, json_is_true(value) ? 1 : json_number_value(value));
    }
    edited = shown;
    gui_push_id(param);
    form_field(&(Form){viewer, fields, &shown, &edited, NULL}, fields);
    gui_pop_id();
    if (edited != shown) set_param(viewer, param->key, field_write(fields, &edited));
}

static bool is_in_a_section(const char *key) {
    return path_matches(size_keys, key) || path_matches(quality_keys, key) || path_matches(exr_keys, key) ||
           path_matches(sequence_keys, key) || strcmp(key, "wait") == 0;
}

/* With no keys, those that are in no section. */
static void draw_params(Viewer *viewer, const Field *fields, const json_t *params, const char *keys) {
    for (const Field *param = fields; param->key; param++) {
        if (param->type == FIELD_GROUP && !*param->key) draw_params(viewer, param->members, params, keys);
        if (param->type <= FIELD_CHOICE && (keys ? path_matches(keys, param->key) : !is_in_a_section(param->key)))
            draw_param(viewer, param, params);
    }
}

static void draw_shapes(Viewer *viewer) {
    static const struct {
        const char *label;
        u32 width, height;
    } shapes[] = {
        {"HD", 1920, 1080}, {"4K", 3840, 2160}, {"3:2", 3000, 2000}, {"Square", 2048, 2048}, {"4:5", 1600, 2000}};
    for (u32 i = 0; i < COUNT_OF(shapes); i++) {
        if (!row_button(shapes[i].label, i, COUNT_OF(shapes), true, "The frame guide shows this shape in the picture."))
            continue;
        set_param(viewer, "width", json_integer(shapes[i].width));
        set_param(viewer, "height", json_integer(shapes[i].height));
    }
}

static void choose_animation(Viewer *viewer) {
    const Scene *scene = viewer->status.document.asset->scene;
    u32 count = scene_animation_count(scene);
    if (!count) return;
    row_label(GUI_PLAIN, "Animation");
    if (!gui_begin_choice("##animation", json_text_or(viewer->render_params, "animation", "None"))) return;
    if (gui_row(count + 1, "None", "", false)) json_object_del(viewer->render_params, "animation");
    for (u32 i = 0; i <= count; i++) {
        const char *name = scene_animation_name(scene, i < count ? i : ALL_ANIMATIONS);
        if (gui_row(i, name, "", false)) set_param(viewer, "animation", json_text(name));
    }
    gui_end_choice();
}

static void heading(const char *text) {
    gui_text(GUI_ACCENT, text);
    gui_separator();
}

bool draw_render_dialog(Viewer *viewer) {
    const Field *fields = action_find("render", &(Error){})->params;
    json_t *params = shown_params(viewer);
    f32 unit = gui_unit();
    gui_begin_area("options", min(27 * unit, viewer->input.size.y - 7 * unit), false);
    gui_begin_column("picture", floor(gui_available().width / 2 - unit / 2));
    heading("Picture");
    draw_shapes(viewer);
    draw_params(viewer, fields, params, size_keys);
    row_label(GUI_PLAIN, "Format");
    choice_box("##format", formats, &viewer->render_format);
    draw_params(viewer, fields, params, NULL);
    gui_space((GuiPoint){1, unit / 2});
    heading("Quality");
    draw_params(viewer, fields, params, quality_keys);
    gui_end_area();
    gui_same_line(floor(gui_available().width / 2 + unit / 2));
    gui_begin_column("more", 0);
    heading("Several pictures");
    choose_animation(viewer);
    draw_params(viewer, fields, params, sequence_keys);
    gui_space((GuiPoint){1, unit / 2});
    heading("For compositing, in OpenEXR");
    gui_begin_disabled(viewer->render_format != FORMAT_EXR);
    draw_params(viewer, fields, params, exr_keys);
    gui_end_disabled();
    gui_end_area();
    gui_end_area();
    json_decref(params);
    bool renders = gui_toggle("Render to a file...", true, 11 * unit) ||
                   (!viewer->input.widget_is_active && gui_key_was_pressed("Enter") && !viewer->input.control);
    gui_same_line(0);
    bool closes = gui_button("Close", 7 * unit) || gui_key_was_pressed("Escape");
    if (renders) choose_file(viewer, DIALOG_SAVE_RENDER);
    return renders || closes;
}

static void note_render(Viewer *viewer, json_t *result) {
    const json_t *files = json_object_get(result, "files"), *warnings = json_object_get(result, "warnings");
    size_t count = json_array_size(files);
    const char *first = json_string_value(json_array_get(files, 0)),
               *warning = json_string_value(json_array_get(warnings, 0));
    if (!first) {
        show_notice(viewer, "Every frame was finished already.");
        return;
    }
    show_notice(viewer, "Rendered %s%s in %.1f s. %s", path_name(first), count > 1 ? " and more" : "",
                json_number_or(result, "seconds", 0), warning ? warning : "");
    for (size_t i = 0; count <= OFFERED_FILE_LIMIT && i < count; i++)
        offer_file(viewer, json_string_value(json_array_get(files, i)));
}

void start_render(Viewer *viewer, const char *path) {
    json_t *params = shown_params(viewer), *value;
    const char *key;
    void *next;
    json_object_foreach_safe(params, next, key, value) {
        if ((json_is_number(value) && json_number_value(value) == 0) ||
            (path_matches(exr_keys, key) && !path_has_suffix(path, ".exr")))
            json_object_del(params, key);
    }
    run_task(viewer, &viewer->render_job,
             (Task){"Rendering", "render", json_with(params, "path", json_string_nocheck(path)), .done = note_render});
}
