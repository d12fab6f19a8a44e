/* A document that is being edited. If an edit fails the draft is dropped, so edits need not undo their steps. */
#ifndef PROJECT_DRAFT_H
#define PROJECT_DRAFT_H

#include "base/locate.h"
#include "import/names.h"
#include "project/document.h"
#include "render/renderer.h"

#define DEFAULT_FRAMING_PADDING 1.2f /* 1 would fill the picture */

/* What one request has loaded, so that running it again on a newer document reads no large file twice.
 * Zero is empty. Released with asset_cache_free. */
typedef struct {
    ARRAY(SceneAsset *)assets;
    ARRAY(ImageAsset *)pictures;
    Names picture_positions[2]; /* by path: of textures, and of environments */
    FolderCache folders;
} AssetCache;

void asset_cache_free(AssetCache *cache);

typedef struct {
    Document document;
    void *context; /* for edits that are defined outside this module */
    ImportOptions files;
    const char *folder; /* that relative paths count from */
    bool lenient;       /* a project is being read: a texture that cannot be read is a warning */
    AssetCache *cache;

    /* The edit's outputs. */
    Warnings warnings;
    json_t *report;   /* further members of the action's result, or NULL */
    const char *code; /* of a failure, if it has one more exact than the error's id */
    u32 resets;       /* a HistoryDomain mask */
    CameraHistory camera_history;
    json_t *opened_path;     /* of the project that an edit opened, or empty for a scene; else NULL */
    uint64_t opened_content; /* as Document.file_content */
    bool matches_file;       /* nothing was edited since */
    bool keeps_edits;        /* the same project was read again */
} Draft;

void draft_free(Draft *draft);
/* Takes `members`, an object or NULL from a failed allocation, into the report. */
bool draft_report(Draft *draft, json_t *members, Error *error);

/* The absolute path, inside the roots, of a file as a user or another file named it. Released with free(). */
char *draft_locate(const Draft *draft, const char *reference, Error *error);

/* Records that the draft now is the project in that file, or for "" a new project with no file. */
bool draft_note_opening(Draft *draft, const char *project_path, uint64_t content, Error *error);

/* Starts a new project on a scene file, or on the preview scene for "". Edits are dropped; settings and the environment
 * stay unless the scene brings its own. */
bool draft_open_scene(Draft *draft, const char *reference, Error *error);
/* Lets the models that the document has be added again without reading their files. */
bool draft_cache_sources(Draft *draft, Error *error);
/* The cache keeps the reference. */
SceneAsset *draft_load_scene(Draft *draft, const char *reference, Error *error);
/* Drops the edits, and gives the document this asset with its default camera and lighting. */
void draft_use_asset(Draft *draft, SceneAsset *asset);
/* Gives a new reference. `reference` is a path as a user or a file wrote it. */
ImageAsset *draft_load_image_asset(Draft *draft, const char *reference, bool is_environment, Error *error);
/* Takes the picture, which may be NULL for the scene's own, and switches the environment on if there then is one. */
void draft_use_environment(Draft *draft, ImageAsset *picture);

/* Drops one member of Document.preserved's `list`, if it is there. */
bool draft_forget_preserved(Draft *draft, const char *list, const char *key, Error *error);
/* Removes an entry from one of the document's tables, with the unknown keys that it had in the project's `list`, which
 * the next entry to get its key must not inherit. */
bool draft_remove_entry(Draft *draft, Table **table, const char *list, u32 key, Error *error);

/* The same for each key of a range. */
bool draft_remove_entries(Draft *draft, Table **table, const char *list, u32 first, u32 count, Error *error);

/* settings_apply_profile, and the bounce limit that the scene asks for, which holds for stills only. */
void settings_use_profile(Settings *settings, const Document *document, QualityProfile profile);
/* Whether the scene has a limit of its own, and the user gave none. */
bool follows_scene_bounce_limit(const Document *document);
/* Of Camera: its settings, and its lens as a photographer states it. */
extern const Field camera_params[];
/* Applies checked JSON with those keys. A new focal length keeps the f-stop. */
void camera_read(const Document *document, const json_t *object, Camera *camera);
/* Applies checked JSON in the shape of Settings: the profile first, then the denoise preset, then the rest. */
bool draft_apply_settings(Draft *draft, const json_t *patch, Error *error);

/* Its scene with no edits, and with the default camera and lighting. Released with document_release. */
Document document_as_imported(const Document *document);
/* The sun and sky, unless the scene brings its own light. */
LightingSettings default_lighting(const Scene *scene);
/* Width over height. */
f32 document_aspect(const Document *document);
/* The scene's first camera, else one that frames the scene. */
Camera document_default_camera(const Document *document);

#endif
