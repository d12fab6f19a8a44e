/* What the files of the viewer ask of each other. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "viewer/state.h"

/* viewer.c */

void viewer_init(Viewer *viewer, Preferences preferences);
void viewer_release(Viewer *viewer);
/* From any thread: has the interface drawn again. */
void viewer_wake(Viewer *viewer);
/* A browser downloads it. */
void offer_file(Viewer *viewer, const char *path);
/* Brings the selection, the bounds and the unit of length up to the document. */
void viewer_follow_document(Viewer *viewer);
static inline Unit length_unit(const Viewer *viewer) { return viewer->length_unit; }

/* loop.c */

bool run_interface(Viewer *viewer, const atomic_bool *interrupted, Error *error);
void refresh_status(Viewer *viewer);

/* tasks.c. Each takes `params`, which is NULL if memory ran out, and shows any failure to the user. */

/* An edit that is quick. Those of one drag are one undo step. Viewer.status shows it at once. */
bool viewer_act(Viewer *viewer, const char *action, json_t *params);
/* For navigation, which makes no undo step and no unsaved change. */
void viewer_act_unrecorded(Viewer *viewer, const char *action, json_t *params);
void start_task(Viewer *viewer, const char *label, const char *action, json_t *params,
                void (*done)(Viewer *, json_t *));
/* Of a task with its first members set. It waits its turn. */
void queue_task(Viewer *viewer, Task task);
/* Runs it at once in a place that is free. */
void run_task(Viewer *viewer, Task *place, Task task);
/* Ends those that have finished, and starts the next. */
void collect_tasks(Viewer *viewer);
/* Cancels them, and waits. */
void stop_tasks(Viewer *viewer);
void show_error(Viewer *viewer, const Error *error);
PRINTF_LIKE(2) void show_notice(Viewer *viewer, const char *format, ...);

/* autosave.c */

bool autosave_start(Viewer *viewer, Error *error);
/* With `keep_edits`, unsaved ones stay in the recovery file. Says whether that now holds any. */
bool autosave_stop(Viewer *viewer, bool keep_edits);

/* preferences.c */

extern const Field preferences_fields[];
Preferences preferences_load(void);
void preferences_save(const Preferences *preferences);
Preferences preferences_default(void);

/* startup.c */

/* Starts a task that opens what the command line names; else the last session, if that is to be restored; else what
 * startup.json names; else the preview scene. */
void startup_begin(Viewer *viewer);
/* Makes the open project or scene the one in startup.json, or switches that file off. */
void startup_use_present(Viewer *viewer);
void startup_switch_off(Viewer *viewer);
/* Records the open files and the camera, if the session is to be restored. */
bool startup_save_session(Viewer *viewer, Error *error);

/* recents.c */

void recents_load(Viewer *viewer);
void recents_note_open_files(Viewer *viewer);
/* The newest first; NULL past the end. */
const char *recent_path(const Viewer *viewer, RecentList list, size_t position);

/* edits.c */

void select_item(Viewer *viewer, Selectable item, bool extends);
void select_nothing(Viewer *viewer);
/* The one that the inspector shows of a node's, and that Isolate and Dim keep. */
void select_material(Viewer *viewer, u32 material);
bool has_selected_nodes(const Viewer *viewer);
bool has_movable_selection(const Viewer *viewer);
void add_model(Viewer *viewer, const char *path);
void add_shape(Viewer *viewer, u32 shape);
void add_light(Viewer *viewer, u32 type);
void add_material(Viewer *viewer);
void duplicate_selection(Viewer *viewer);
void delete_selection(Viewer *viewer);
void group_selection(Viewer *viewer);
void ungroup_selection(Viewer *viewer);
void ground_selection(Viewer *viewer);
void hide_selection(Viewer *viewer);
/* Of a node or a light. */
bool is_shown(const Document *document, Selectable item);
void set_shown(Viewer *viewer, Selectable item, bool shown);
/* Makes a material of that name, which the action then sets up; it takes the parameters. The material goes to the part
 * at that place of the picture, from 0 to 1, or with no place to the selection. */
void give_material(Viewer *viewer, const char *name, const char *action, json_t *params, const GuiPoint *place);
void finish_material_drop(Viewer *viewer, const Probe *probe);
bool probe_hits_part(const Viewer *viewer, const Probe *probe);

/* drops.c: of at least one file */

void take_dropped_files(Viewer *viewer, const DroppedFile *files, size_t count);

/* menus.c: the one table of menus and keys */

/* The menu bar and the toolbar below it. Gives their height. */
f32 draw_bars(Viewer *viewer);
/* The items of one menu, in a menu that is open. */
void draw_menu_items(Viewer *viewer, const char *menu);
void handle_keys(Viewer *viewer);
void draw_key_list(void);

/* commands.c */

/* Each first asks about unsaved edits. */
void request_quit(Viewer *viewer);
void request_open(Viewer *viewer, const char *path);
void carry_out_intent(Viewer *viewer);
void show_opened(Viewer *viewer, size_t warning_count);
void save_project(Viewer *viewer);
void save_project_to(Viewer *viewer, const char *path, bool overwrite);
void load_environment(Viewer *viewer, const char *path);
/* Gives the selected light a texture, or an IES profile at the profile's own candelas. */
void load_light_image(Viewer *viewer, const char *path);

/* picture/snapshots.c */

void take_snapshot(Viewer *viewer);
void render_reference(Viewer *viewer);
void load_photograph(Viewer *viewer, const char *path);
/* Not after the picture has been drawn in this frame. */
void remove_snapshot(Viewer *viewer, u32 index);
void snapshot_free(Snapshot *snapshot);
/* From any thread. `capture` is an action's result. */
bool texture_of_capture(Session *session, const json_t *capture, GuiTexture *texture, Error *error);
/* Those that the whole picture needs before it is captured: some if only a region has been rendered. */
u32 capture_settle_frames(const Viewer *viewer);

/* panels/render_dialog.c */

/* Says whether the dialog is over. */
bool draw_render_dialog(Viewer *viewer);
void start_render(Viewer *viewer, const char *path);
const char *render_suffix(const Viewer *viewer);
/* The width of the finished picture over its height. */
f32 render_aspect(const Viewer *viewer);

/* dialogs.c and chooser.c */

void draw_dialogs(Viewer *viewer);
const char *dialog_title(Dialog dialog);
void choose_file(Viewer *viewer, Dialog purpose);
/* Says whether the dialog is over. */
bool draw_chooser(Viewer *viewer);
const char *chooser_title(Dialog purpose);
/* `suffixes` has spaces between them. */
bool has_any_suffix(const char *path, const char *suffixes);

/* navigation.c */

/* The last item is the grip over the picture. */
void navigate(Viewer *viewer);
void frame_all(Viewer *viewer);
void frame_selection(Viewer *viewer);
/* To what the camera orbits. */
f32 pivot_distance(const Viewer *viewer, const Camera *camera);
/* Takes the present position of each stick as its rest position. */
void calibrate_gamepads(Viewer *viewer);
bool gamepad_is_moved(const Viewer *viewer);
void toggle_recording(Viewer *viewer);
void record_camera(Viewer *viewer);
void save_recording(Viewer *viewer, const char *path);

/* screen.c and picture/picture.c */

void draw_screen(Viewer *viewer);
void draw_picture(Viewer *viewer, GuiBox box);

#endif
