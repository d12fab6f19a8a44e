/* One state of a project: its scenes as imported, and all that differs from them. Its parts are shared, so a copy is
 * cheap, and a copy that one thread holds never changes under it. */
#ifndef PROJECT_DOCUMENT_H
#define PROJECT_DOCUMENT_H

#include "base/json/fields.h"
#include "project/assets.h"
#include "project/table.h"
#include "render/settings.h"

/* The entries of a document's tables. Names in a SceneMaterial are the imported scene's own. */

typedef struct {
    u32 index;
    SceneMaterial material;
} MaterialEdit;

typedef struct {
    u32 serial, material_index;
    char name[NAME_LIMIT + 1];
    SceneMaterial material;
} MaterialVariant;

typedef struct {
    u32 image; /* what a TextureBinding calls it: above the indices of the imported images */
    ImageAsset *picture;
} AddedTexture;

/* What a project says of a light beside what a scene can. */
typedef struct {
    bool enabled, visible_to_camera;
    bool targeted; /* it faces `target`, wherever it is */
    f32 target[3];
    f32 temperature; /* kelvins, whose colour multiplies its own; 0 for none */
} LightOptions;

enum { LIGHT_GROUP_NAME_LIMIT = 24 };

typedef struct {
    u32 index; /* of an imported light, or above those for an added one; it stays when others are removed */
    bool removed;
    bool of_studio;            /* the next studio replaces it */
    char name[NAME_LIMIT + 1]; /* of an added light */
    SceneLight light;          /* with no name, in its parent's space */
    LightOptions options;
    u32 parent; /* the object that it moves and hides with, or NONE */
    char group[LIGHT_GROUP_NAME_LIMIT + 1];
} LightEdit;

/* A place in the hierarchy. The scale, the rotation and the translation act in that order about a pivot, then comes the
 * frame, and then the parent's own map. */
typedef struct {
    u32 parent; /* an object, or NONE at the top */
    f32 translation[3], rotation[3], scale[3];
    bool visible;
    Transform frame; /* what kept it in place when it changed parents */
} Node;

/* A part of a model, on top of its imported or animated placement. Its pivot is the instance's own origin. */
typedef struct {
    u32 index;
    bool removed;
    Node node;
} InstanceEdit;

typedef enum { OBJECT_GROUP, OBJECT_MODEL, OBJECT_SHAPE } ObjectKind;

/* The scene that was opened is the object, and the source, of this id. */
enum { MAIN_ID = 0 };

typedef struct {
    u32 id;
    ObjectKind kind;
    char name[NAME_LIMIT + 1];
    Node node;
    f32 pivot[3];
    u32 source;                         /* NONE for a group */
    u32 part;                           /* the only one of its source's instances that it shows, or NONE for all */
    u32 first_instance, instance_count; /* in the assembled scene; the first never falls as ids rise */
} SceneObject;

typedef struct {
    u32 serial;
    char name[NAME_LIMIT + 1];
    Camera camera;
} SavedCamera;

typedef struct Document {
    SceneAsset *asset;       /* assembled from `sources`, `objects` and `assignments` */
    ImageAsset *environment; /* NULL keeps the scene's own */
    ImageAsset *backplate;   /* may be NULL */
    Settings settings;
    OutputSettings size_override; /* from a command line: holds in place of settings.output, and is never saved */
    Table *materials, *variants, *textures, *lights, *instances, *cameras;
    Table *objects, *sources, *assignments; /* project/hierarchy.h and project/sources.h */
    u32 next_id;                            /* of an object or a source; none is used twice */
    u32 studio;                             /* the Studio that was last set up */
    u32 scene_variant;                      /* into Scene.variants, or NONE */
    u32 animation;                          /* as for scene_pose */
    f32 time;                               /* seconds */
    bool has_bounce_limit; /* the user gave pathTracing.bounceLimit, so it holds in place of the scene's own */
    f32 saved_metering;    /* in EV: the metered exposure that the project file held, else NaN */

    /* For one frame of a sequence, and never saved: every instance is turned about the vertical through a point. */
    struct {
        bool is_on;
        f32 angle, pivot[3];
    } spin;

    /* What the project file held that means nothing here, to be saved again: see project.h. May be NULL. */
    json_t *preserved;
    json_t *warnings; /* from reading that file: a list of texts, or NULL */

    /* Kept by the history. */
    uint64_t revision, opening; /* shared by the documents that come from one recorded edit, and from one opening */
    uint64_t saved_revision;    /* the one that the file holds */
    json_t *path;               /* of the project file: a text, or NULL */
    uint64_t file_content;      /* the json_hash of that file when it was last read or written here */
} Document;

/* How paths are written. Zero leaves them absolute. */
typedef struct {
    const char *folder; /* that they count from: absolute, with links resolved */
    const json_t
        *substitutes; /* an object that gives, by path, what to write in its place; identities are then left out */
} PathStyle;

/* Default settings and no edits. Takes a reference of its own to the asset. Released with document_release. */
Document document_of_asset(SceneAsset *asset);
Document document_retain(const Document *document);
/* Leaves zero, which may be released again. */
void document_release(Document *document);
/* Of the tables and pictures that it does not share with `other`. */
size_t document_own_bytes(const Document *document, const Document *other);

static inline bool document_is_dirty(const Document *document) {
    return document->revision != document->saved_revision;
}
/* Absolute; empty if the project has no file yet. */
static inline const char *document_path(const Document *document) {
    return document->path ? json_string_value(document->path) : "";
}

/* What view.autoExposure adds, in EV; NaN while the scene is yet to be metered. */
static inline f32 document_metering(const Document *document) {
    return isnan(document->saved_metering) ? asset_main(document->asset)->metered_exposure : document->saved_metering;
}
/* What it adds now: 0 if it is off. */
static inline f32 document_added_exposure(const Document *document) {
    f32 metering = document_metering(document);
    return document->settings.view.auto_exposure && !isnan(metering) ? metering : 0;
}

static inline OutputSettings document_output(const Document *document) {
    return document->size_override.width ? document->size_override : document->settings.output;
}

static inline f32 document_metres_per_unit(const Document *document) {
    return scene_metres_per_unit(document->asset->scene);
}
/* Whether both come from one opening of one scene. */
static inline bool documents_share_scene(const Document *a, const Document *b) {
    return asset_main(a->asset) == asset_main(b->asset);
}

const SceneMaterial *document_material(const Document *document, u32 index);
/* The imported or added image that a binding names; NULL for NONE. */
const SceneImage *document_image(const Document *document, u32 image);
/* The imported images and the added textures. */
size_t document_image_count(const Document *document);
/* The added textures, and then the environment and the backplate if there are any; NULL past the end. */
const ImageAsset *document_image_asset_at(const Document *document, u32 position);
bool document_has_environment(const Document *document);

/* Counts the imported lights, the removed ones too, and then the added ones. */
u32 document_light_count(const Document *document);
/* Gives the index and the light, with a name that lives as long as the document; NONE for a removed light. */
u32 document_light_at(const Document *document, u32 position, SceneLight *light);

/* The scene's cameras, then the saved ones. */
u32 document_camera_count(const Document *document);
SceneCamera document_camera_at(const Document *document, u32 position);

/* While an animation is posed, a camera that stands where one of the scene's does follows that one. Else NONE. */
u32 document_followed_camera(const Document *document);

/* Scene units a second: walking speed, or the faster one. */
f32 document_move_speed(const Document *document, bool fast);

#endif
