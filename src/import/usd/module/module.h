/* A C face for OpenUSD, which lives in a shared library of its own. It composes a stage and answers questions about
 * it. It opens no file that a stage names: the host does. */
#ifndef IMPORT_USD_MODULE_MODULE_H
#define IMPORT_USD_MODULE_MODULE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These are called from any thread, one at a time. What they give is released with free(), and is NULL on failure. */
typedef struct {
    void *context;
    /* The absolute path of what the file `anchor` refers to. It need not exist. */
    char *(*locate)(void *context, const char *anchor, const char *reference);
    char *(*read)(void *context, const char *path, size_t *size);
    /* The text of a USD layer that stands for a MaterialX document. */
    char *(*translate)(void *context, const char *path, const char *data, size_t size);
    void (*warn)(void *context, const char *message);
} UsdHost;

/* `count` texts, or `count` elements of `width` numbers; none if there is no answer. A quaternion ends with its real
 * part, a matrix ends with its translation, and an asset is its absolute path. */
typedef struct {
    const double *numbers;
    const char *const *texts;
    size_t count, width;
} UsdValue;

typedef enum {
    /* Of the stage. */
    QUERY_FAULTS, /* layers that are missing or damaged, and cycles */
    /* Of a prim. */
    QUERY_CHILDREN, /* those that are active and defined, also inside instances */
    QUERY_TYPE,
    QUERY_ATTRIBUTES,      /* the names of those that are authored */
    QUERY_TRANSFORM,       /* to the parent's space */
    QUERY_MATERIAL,        /* the one that is bound for the purpose `name` */
    QUERY_VARIANT_SETS,    /* none inside an instance, where they cannot be switched */
    QUERY_VARIANTS,        /* of the set `name` */
    QUERY_SELECTION,       /* of the set `name` */
    QUERY_INSTANCES,       /* a matrix for each of a point instancer's */
    QUERY_INSTANCE_MASK,   /* which of those are shown; none if all are */
    QUERY_APPLIED_SCHEMAS, /* also those that OpenUSD does not know */
    /* Of a prim's property `name`. */
    QUERY_VALUE,
    QUERY_TIMES,    /* of its samples */
    QUERY_TARGETS,  /* of a relationship */
    QUERY_PRODUCER, /* the shader's output, or the attribute with a value, that a chain of connections ends at */
    QUERY_ORIGIN,   /* text that is the same for attributes whose value comes from the same place in the same layer */
    QUERY_METADATA, /* `key`; with no name, of the prim or the stage */
} UsdQuery;

typedef struct {
    UsdQuery query;
    const char *prim, *name, *key;
    double time;
} UsdQuestion;

/* Of a stage's prim specs, as size.hpp counts them. */
typedef struct {
    double composed, expanded;
} UsdSpecCounts;

/* One stage is open at a time: `open` waits until the last is closed. Each that gives a bool says whether OpenUSD
 * finished; it does not if memory runs out. */
typedef struct {
    /* Reads the layers. Followed by `close`, also on failure. */
    bool (*open)(const UsdHost *host, const char *path, UsdSpecCounts *specs);
    /* A stage that cannot be read has faults after this. */
    bool (*compose)(void);
    void (*close)(void);
    /* Texts last until `close`, and numbers until `forget`. */
    bool (*ask)(const UsdQuestion *question, UsdValue *answer);
    void (*forget)(void);
    /* Composes the stage again, with this variant of the set on each of the prims in place of the last choice. */
    bool (*select)(const char *const *prims, size_t count, const char *set, const char *variant);
    /* A file, also one inside a package. It lasts until `close`. NULL if it cannot be read. */
    const char *(*read)(const char *path, size_t *size);
} UsdModule;

#define USD_MODULE_SYMBOL "lookdev_usd_module"

#ifdef __cplusplus
}
#endif

#endif
