/* The viewer's state, and what its files share. It changes the project only through the session's actions. Each frame
 * of the interface is drawn from one SessionStatus, and all here belongs to the interface's thread unless it says not.
 */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "base/folders.h"
#include "cli/options/session.h"
#include "viewer/library/library.h"
#include "viewer/picture/lens.h"
#include "viewer/render_thread.h"
#include "viewer/selection.h"

enum { PATH_SIZE = TEXT_LIMIT + 1, GRAPH_LENGTH = 120, NOTICE_SECONDS = 6, SNAPSHOT_LIMIT = 16 };

#define IMAGE_SUFFIXES ".hdr .exr .pfm .png .jpg .jpeg .webp .tif .tiff .tga .bmp .dds .ktx2"
#define MODEL_SUFFIXES ".gltf .glb .usd .usda .usdc .usdz .pbrt .pbrt.gz .fbx .obj .ply .stl"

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

typedef enum { WORKSPACE_LOOK, WORKSPACE_RENDERER } Workspace;
enum { TAB_OUTLINER, TAB_LIBRARY, TAB_SNAPSHOTS }; /* above the inspector */

/* What is remembered between runs. Sizes of panes are in lines of text. */
typedef struct {
    u32 window_width, window_height;
    f32 side_width, browser_height, bottom_height;
    u32 workspace, browser_tab, renderer_tab, bottom_tab;
    bool snap, icons, frame_guide, histogram;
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
    DIALOG_RENDER,
    /* These choose a file. */
    DIALOG_OPEN,
    DIALOG_ADD_MODEL,
    DIALOG_ENVIRONMENT,
    DIALOG_BACKPLATE,
    DIALOG_LIGHT_PROFILE,
    DIALOG_LIGHT_TEXTURE,
    DIALOG_PHOTOGRAPH,
    DIALOG_MATERIAL,
    DIALOG_SAVE_RENDER,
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

typedef enum {
    TOOL_SELECT,
    TOOL_MOVE,
    TOOL_ROTATE,
    TOOL_SCALE,
    TOOL_HIGHLIGHT,
    TOOL_ENVIRONMENT,
    TOOL_REGION,
    TOOL_FOCUS
} Tool;
/* What the mouse does in the picture, from a press until its release. */
typedef enum { DRAG_NONE, DRAG_CAMERA, DRAG_HANDLE, DRAG_WIPE, DRAG_HIGHLIGHT, DRAG_ENVIRONMENT, DRAG_REGION } Drag;

typedef struct {
    Lens lens; /* this and the pivot are as the drag began */
    vec3 pivot;
    vec3 applied; /* so far: the shift, or in x the angle or the logarithm of the scale */
    f32 angle;    /* of the mouse, before snapping */
    u32 handle;
} HandleDrag;

typedef struct {
    char name[NAME_LIMIT + 1];
    GuiTexture texture, thumbnail;
} Snapshot;

typedef struct {
    Selectable item;
    u32 depth;
    bool is_heading, has_children;
} OutlinerRow;

typedef struct {
    ARRAY(OutlinerRow) rows;
    uint64_t key; /* of what the rows were made from */
    IndexList opened_objects;
    u32 closed_lists; /* a mask by SelectableKind */
    bool reveals_selection, opens_menu;
    char search[NAME_LIMIT + 1];
} Outliner;

/* How people see a number: its value times `factor`, and then the symbol, which starts with any space that it needs. */
typedef struct {
    f32 factor;
    const char *symbol;
} Unit;

typedef enum { RECENT_FILES, RECENT_HDRIS } RecentList;

struct Viewer {
    const Options *options;
    const Roots *roots; /* that the user may reach; NULL, for all, unless the user is in a browser */
    Frontend *frontend;
    Device *device;
    Session *session;
    McpServer *mcp;
    RenderThread render_thread;
    Task task, render_job, thumbnail_job;
    ARRAY(Task) waiting; /* for `task` to end */
    atomic_uint wake_count;
    Autosave autosave;
    bool has_started, quitting, failed;
    Error failure;         /* that ends the program */
    Error startup_failure; /* why a remembered file was not opened; for the first task until it has ended */
    bool restores_session; /* the preference as it was at the start, for that task */

    /* Of this frame. */
    SessionStatus status;
    ARRAY(Document) past_documents; /* that its own edits have replaced */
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

    Selection selection;
    Outliner outliner;
    Library library;
    json_t *recents;
    json_t *look; /* a material that is to be made: its name, and the parameters of this action */
    const char *look_action;
    json_t *render_params; /* as the Render dialog has them */
    u32 render_format;
    Bounds bounds; /* of the scene */
    uint64_t bounds_revision, seen_opening;
    Unit length_unit;

    Picture picture;
    GuiBox picture_box; /* where it is on the screen */
    Tool tool;
    Drag drag;
    GuiPoint drag_start;
    HandleDrag handle_drag;
    uint64_t highlight_gesture;
    bool pick_extends; /* the click whose answer is awaited adds to the selection */
    vec4 region; /* as in PictureStyle */
    ARRAY(Snapshot) snapshots;
    u32 snapshot_number, unwanted_snapshot;
    u32 wipe_sides[2]; /* the snapshots on the left and on the right; NONE is the live picture */
    f32 wipe;          /* from 0 to 1 */
    bool wiping, false_color, inspecting, has_inspection;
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

    char variant_name[NAME_LIMIT + 1], preset_name[NAME_LIMIT + 1], camera_name[NAME_LIMIT + 1];
    u32 selected_slot, mcp_port, reference_samples;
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
void save_project(Viewer *viewer);
void save_project_to(Viewer *viewer, const char *path, bool overwrite);
void load_environment(Viewer *viewer, const char *path);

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
