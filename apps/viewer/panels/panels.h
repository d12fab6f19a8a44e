/* The panels, and the widgets that they make from tables of fields. */
#ifndef VIEWER_PANELS_PANELS_H
#define VIEWER_PANELS_PANELS_H

#include "viewer/viewer.h"

/* The workspace for looks. */
void draw_outliner(Viewer *viewer);
void draw_library(Viewer *viewer);
void draw_snapshots(Viewer *viewer);
void draw_inspector(Viewer *viewer);
void draw_material(Viewer *viewer, u32 material);
void draw_texture_tab(Viewer *viewer, u32 material);
const char *selectable_name(const Document *document, Selectable item);

/* The renderer's workspace. */
void draw_viewport_panel(Viewer *viewer);
void draw_path_tracing_panel(Viewer *viewer);
void draw_denoise_panel(Viewer *viewer);
void draw_restir_panel(Viewer *viewer);
void draw_diagnostics_panel(Viewer *viewer);
void draw_mcp_panel(Viewer *viewer);
/* Adds the newest measurements to the graph. */
void note_frame_times(Viewer *viewer);

/* In both. */
void draw_status_line(Viewer *viewer, GuiBox box);
/* The status line's figures: the size that is being rendered, how far the picture is, and a frame's time. */
void describe_picture(const SessionStatus *status, char *text, size_t size);
void play_animation(Viewer *viewer);
void draw_approval(Viewer *viewer, GuiBox picture);

/* settings.c: the settings that belong to the camera, the environment, the studio or the image. */
void draw_settings_of(Viewer *viewer, SelectableKind kind);

/* wording.c: how a field is put to people. */

Unit field_unit(const Viewer *viewer, const Field *field);
void field_label(const Field *field, char *label, size_t size);
/* What is shown in place of 0, or NULL. */
const char *field_zero_text(const Field *field);

/* form.c */

/* A struct that widgets edit. They change `edited`, a copy of `shown`; what then differs is the action's parameters. */
typedef struct {
    const Viewer *viewer;
    const Field *fields;
    const void *shown;
    void *edited;
    const void *initial; /* what a right click goes back to; NULL for nothing */
} Form;

/* Called for each field that holds a value, with the form of its group and its path, such as "view.exposure". */
typedef void FieldVisitor(const Form *group, const Field *field, const char *path, void *context);
void form_visit(Form form, FieldVisitor *visit, void *context);
/* `patterns` are paths with spaces between them. One that ends in "*" stands for all that start so. */
bool path_matches(const char *patterns, const char *path);
/* The widget of one of the form's own fields, and those of all that match, in the table's order. */
void form_field(const Form *form, const Field *field);
void form_rows(Form form, const char *patterns);
bool form_has_changed(Form form);
/* If it has changed, runs the action on what did, with the members of `subject`, which it takes. */
void form_submit(Viewer *viewer, Form form, const char *action, json_t *subject);

/* color.c: for a field that keeps a text. Says whether its symbol was changed. */
bool color_text_widget(const Viewer *viewer, const Field *field, u32 *symbol);

/* rows.c */

/* Starts a row with its name; the widget that follows takes the rest of it. */
void row_label(GuiTone tone, const char *text);
PRINTF_LIKE(2) void row_of_text(const char *label, const char *format, ...);
/* One of `count` buttons that fill a row. */
bool row_button(const char *label, u32 position, u32 count, bool enabled, const char *help);
/* A field for a name, with a button beside it. Says whether a name was given. */
bool name_row(const char *button, const char *hint, char *name);
/* A field that shows `shown`. Says when an edit of it has ended, and then gives the new text. */
bool edit_text(const char *label, const char *hint, const char *shown, char edited[NAME_LIMIT + 1]);
/* A dropdown. Says whether one was chosen. */
bool choice_box(const char *label, const Choice *choices, u32 *index);
/* Whether the name has those words in it, in any letter case. */
bool name_contains(const char *name, const char *words);

#endif
