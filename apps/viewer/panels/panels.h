/* The panels, and the widgets that they make from tables of fields. */
#ifndef VIEWER_PANELS_PANELS_H
#define VIEWER_PANELS_PANELS_H

#include "project/objects.h"
#include "viewer/viewer.h"

void draw_scene_panel(Viewer *viewer);
void draw_material_panel(Viewer *viewer);
void draw_texture_tab(Viewer *viewer, u32 material);
void draw_lighting_panel(Viewer *viewer);
void draw_viewport_panel(Viewer *viewer);
void draw_path_tracing_panel(Viewer *viewer);
void draw_denoise_panel(Viewer *viewer);
void draw_restir_panel(Viewer *viewer);
void draw_diagnostics_panel(Viewer *viewer);
void draw_mcp_panel(Viewer *viewer);
/* Adds the newest measurements to the graph. */
void note_frame_times(Viewer *viewer);

/* A struct that widgets edit. They change `edited`, a copy of `shown`; what then differs is the action's parameters. */
typedef struct {
    const Viewer *viewer;
    const Field *fields;
    const void *shown;
    void *edited;
    const void *initial; /* what a right click goes back to; NULL for nothing */
} Form;

/* The form of one of its groups. */
Form form_group(Form form, const char *key);
/* Widgets for the fields from `first` to `last`, in the table's order; NULL is the table's first or last. */
void form_rows(Form form, const char *first, const char *last);
void form_row(Form form, const char *key);
/* The same under a heading that folds. */
void form_section(Form form, const char *label, bool open_at_first, const char *first, const char *last);
bool form_has_changed(Form form);
/* If it has changed, runs the action on what did, with the members of `subject`, which it takes. */
void form_submit(Viewer *viewer, Form form, const char *action, json_t *subject);

/* A form over all the settings. */
typedef struct {
    Settings shown, edited, initial;
} SettingsCopies;

Form settings_form(const Viewer *viewer, SettingsCopies *copies);
void settings_submit(Viewer *viewer, Form form);

/* Starts a row with its name; the widget that follows takes the rest of it. */
void row_label(GuiTone tone, const char *text);
PRINTF_LIKE(2) void row_of_text(const char *label, const char *format, ...);
/* One of `count` buttons that fill a row. */
bool row_button(const char *label, u32 position, u32 count, bool enabled, const char *help);
/* A field for a name, with a button beside it. Says whether a name was given. */
bool name_row(const char *button, const char *hint, char *name);
/* An area for a list, of at most `most` lines. Ended with gui_end_area. */
void begin_list(const char *label, size_t count, size_t most);
/* A list of what has `search` in its name. `note` may be NULL. Gives the index that was clicked, or NONE. */
u32 search_list(const Document *document, Catalog catalog, char *search, u32 selected, size_t most,
                const char *(*note)(const Document *document, u32 index));

#endif
