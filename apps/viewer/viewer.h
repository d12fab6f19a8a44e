/* The viewer's state, and what its files share. It changes the project only through the session's actions. Each frame
 * of the interface is drawn from one SessionStatus, and all here belongs to the interface's thread unless it says not.
 */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "base/folders.h"
#include "cli/options/session.h"
#include "viewer/render_thread.h"

enum { PATH_SIZE = TEXT_LIMIT + 1, GRAPH_LENGTH = 120, NOTICE_SECONDS = 8 };

typedef struct Viewer Viewer;

typedef struct Task Task;

/* Work that takes long, on a thread of its own. */
struct Task {
    const char *label; /* NULL while there is none */
    const char *action;
    json_t *params;
    void (*done)(Viewer *viewer, json_t *result); /* after a success; may be NULL */
    /* In place of the action, on the task's thread. Gives the result, or NULL with the task's error set. */
    json_t *(*work)(Task *task, const Caller *caller);
    bool is_trusted; /* its files are named by the command line or by the viewer itself, so the roots do not bind it */

    Viewer *viewer;
    json_t *result;
    GuiTexture texture; /* a further result, for `done` to take from Viewer.task */
    Error error;
    pthread_t thread;
    _Atomic float progress;
    atomic_bool cancelled, finished;
};

/* The thread that writes unsaved edits to a recovery file, and watches the scene's files. */
typedef struct {
    pthread_t thread;
    bool started;
    atomic_bool stopping, files_changed, failed;
    Error failure;       /* once `failed` is set */
    char *recovery_path; /* NULL if the user has no folder for it */
    char *leftover;      /* the recovery file of a viewer that crashed, or NULL */
} Autosave;

enum { TAB_MATERIAL = 1, TAB_MCP = 1 }; /* on the left, and at the bottom */

/* What is remembered between runs. Sizes of panes are in lines of text. */
typedef struct {
    u32 window_width, window_height;
    f32 left_width, right_width, bottom_height;
    u32 left_tab, right_tab, bottom_tab;
    bool restore_session, vsync, light_theme, invert_gamepad;
    f32 gamepad_look_speed; /* radians a second */
} Preferences;

typedef enum {
    DIALOG_NONE,
    DIALOG_ERROR,
    DIALOG_UNSAVED,
    DIALOG_CONFLICT,
    DIALOG_RECOVER,
    DIALOG_KEYS,
    DIALOG_LOSSES,
    /* These choose a file. */
    DIALOG_OPEN,
    DIALOG_ENVIRONMENT,
    DIALOG_TEXTURE,
    DIALOG_SAVE_PROJECT,
    DIALOG_SAVE_IMAGE,
    DIALOG_EXPORT,
    DIALOG_SAVE_PATH,
} Dialog;

typedef struct {
    char folder[PATH_SIZE], typed[PATH_SIZE], problem[1024];
    FolderListing listing;
    bool wants_focus, confirms_overwrite;
    u32 material, slot; /* for DIALOG_TEXTURE */
} FileChooser;

/* What the user was about to do when asked about unsaved edits. */
typedef enum { INTENT_NONE, INTENT_QUIT, INTENT_OPEN } Intent;

typedef struct {
    u32 image;      /* that it shows */
    uint64_t scene; /* the Revisions.scene that has that image */
    GuiTexture texture;
} Thumbnail;

struct Viewer {
    const Options *options;
    const Roots *roots; /* that the user may reach; NULL, for all, unless the user is in a browser */
    Frontend *frontend;
    Device *device;
    Session *session;
    McpServer *mcp;
    RenderThread render_thread;
    Task task, render_job;
    ARRAY(Task) waiting; /* for `task` to end */
    atomic_uint wake_count;
    Autosave autosave;
    bool has_started, quitting, failed;
    Error failure;         /* that ends the program */
    Error startup_failure; /* why a remembered file was not opened; for the first task until it has ended */
    bool restores_session; /* the preference as it was at the start, for that task */

    /* Of this frame. */
    SessionStatus status;
    McpStatus mcp_status;
    GuiInput input;
    uint64_t gesture; /* changes whenever no widget or button is held */

    Preferences preferences;
    bool selects_tabs; /* the layout's tabs are to be brought to the front */
    bool render_only;
    char title[512], notice[512];
    char losses[4096]; /* of the last export, a line each */
    double notice_time;
    char error_text[1024];
    Dialog dialog;
    FileChooser chooser;
    Intent intent;
    char intended_path[PATH_SIZE];

    Picture picture;
    GuiTexture stored;
    const char *stored_label;
    bool wiping, inspecting, picking_focus, has_inspection;
    f32 wipe; /* from 0 to 1 */
    bool moves_wipe;
    Probe inspection;
    f32 pivot_distance; /* from the camera to what it orbits; 0 if that is not known */
    double last_zoom_time;
    bool keys_are_shortcut; /* the fly keys that are down went down with Ctrl */
    Gamepad gamepad_centre;
    bool is_animated; /* the interface changes by itself in this frame, so another must follow */

    bool playing;
    json_t *recording; /* the keyframes so far, while a camera path is recorded or waits to be saved */
    bool is_recording;
    double recording_start;

    char material_search[NAME_LIMIT + 1], instance_search[NAME_LIMIT + 1];
    char variant_name[NAME_LIMIT + 1], preset_name[NAME_LIMIT + 1], camera_name[NAME_LIMIT + 1];
    u32 selected_light, selected_instance, selected_slot, mcp_port, reference_samples;
    json_t *presets; /* as list_material_presets last gave them; NULL to ask again */
    Thumbnail thumbnails[SLOT_COUNT];

    FrameMeasurements graph[GRAPH_LENGTH]; /* a ring */
    u32 graph_count;
};

/* viewer.c */

void viewer_init(Viewer *viewer, Preferences preferences);
void viewer_release(Viewer *viewer);
/* From any thread: has the interface drawn again. */
void viewer_wake(Viewer *viewer);
/* A browser downloads it. */
void offer_file(Viewer *viewer, const char *path);

/* loop.c */

bool run_interface(Viewer *viewer, const atomic_bool *interrupted, Error *error);
void refresh_status(Viewer *viewer);

/* tasks.c. Each takes `params`, which is NULL if memory ran out, and shows any failure to the user. */

/* An edit that is quick. Those of one drag are one undo step. */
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

/* commands.c: the one table of menus and keys */

void draw_menus(Viewer *viewer);
void handle_keys(Viewer *viewer);
void draw_key_list(void);
/* Each first asks about unsaved edits. */
void request_quit(Viewer *viewer);
void request_open(Viewer *viewer, const char *path);
void carry_out_intent(Viewer *viewer);
void save_project(Viewer *viewer);
void save_project_to(Viewer *viewer, const char *path, bool overwrite);
void load_environment(Viewer *viewer, const char *path);
void store_picture(Viewer *viewer);
void render_reference(Viewer *viewer);
void frame_material(Viewer *viewer);

/* dialogs.c and chooser.c */

void draw_dialogs(Viewer *viewer);
const char *dialog_title(Dialog dialog);
void choose_file(Viewer *viewer, Dialog purpose);
/* Says whether the dialog is over. */
bool draw_chooser(Viewer *viewer);
const char *chooser_title(Dialog purpose);
bool is_image_file(const char *path);

/* navigation.c */

/* `picture` is where the picture is on the screen; the last item is the grip over it. */
void navigate(Viewer *viewer, GuiBox picture);
/* To what the camera orbits. */
f32 pivot_distance(const Viewer *viewer, const Camera *camera);
/* Takes the present position of each stick as its rest position. */
void calibrate_gamepads(Viewer *viewer);
bool gamepad_is_moved(const Viewer *viewer);
void toggle_recording(Viewer *viewer);
void record_camera(Viewer *viewer);
void save_recording(Viewer *viewer, const char *path);

/* screen.c and picture.c */

void draw_screen(Viewer *viewer);
void draw_picture(Viewer *viewer, GuiBox box);

#endif
