/* The viewer's state. It changes the project only through the session's actions. Each frame
 * of the interface is drawn from one SessionStatus, and all here belongs to the interface's thread unless it says not.
 */
#ifndef VIEWER_STATE_H
#define VIEWER_STATE_H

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
    DIALOG_QUIT_RENDER,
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

#endif
