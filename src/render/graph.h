/* The pass graph. A picture is one function that lists its passes, and each pass names its buffers as it takes their
 * addresses:
 *
 *     GRAPH_PASS(graph, prepare_signals, over_picture, .lobes = READ(lobes), .signals = WRITE(signals));
 *
 * graph_run calls that function twice. The first call only plans: it learns which kernels to compile, and from when to
 * when each scratch buffer is in use, so that buffers can share memory. The second dispatches, with a barrier only
 * where one pass touches what an earlier one wrote or writes what an earlier one touched. READ gives a pointer to
 * const, so the compiler refuses it for a buffer that the kernel can write. */
#ifndef RENDER_GRAPH_H
#define RENDER_GRAPH_H

#include "base/memory.h"
#include "device/cpu/prelude.h" /* so that the kernels' headers, which hold their arguments' types, can be included */
#include "render/buffer.h"

/* A range of device memory. Zero is none, and has a null address. */
typedef struct {
    DeviceBuffer *buffer; /* NULL while planning, unless it was imported */
    size_t offset, size;
    u32 scratch; /* 1 + its index among the scratch buffers, or 0 */
} Resource;

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_SHARE, /* writes that passes may do at the same time: each to its own entries, or by atomics */
} AccessKind;

typedef struct {
    Resource resource;
    AccessKind kind;
} Access;

typedef struct {
    size_t size, offset;
    u32 first_step, last_step; /* that use it; the first is NONE if none does */
    u32 heap;
} Scratch;

typedef struct {
    const char *name; /* NULL if the entry is free */
    u32 half;         /* of a pair */
    Buffer storage;
    size_t size; /* that this run asks for */
} HistoryBuffer;

enum { PASS_ACCESS_LIMIT = 40 };

/* One that is listed, and waits for its turn. */
typedef struct {
    Dispatch dispatch;
    alignas(16) char arguments[DEVICE_ARGUMENT_LIMIT];
    Access accesses[PASS_ACCESS_LIMIT];
    u32 access_count;
} BackgroundPass;

typedef struct {
    ARRAY(BackgroundPass) passes;
    size_t next, marked;
    bool is_listing;
    u32 first_step, last_step; /* of the listing */
    Parameters parameters;
} Background;

enum { GRAPH_SCRATCH_LIMIT = 96, GRAPH_HISTORY_LIMIT = 32, GRAPH_ACCESS_LIMIT = 256 };

/* How far graph_run goes. */
typedef enum {
    GRAPH_RUNS,
    GRAPH_COMPILES,  /* it only starts to compile the kernels */
    GRAPH_ALLOCATES, /* it also takes the memory */
} GraphExtent;

/* Zero is an empty one. Released with graph_free. */
typedef struct {
    Device *device;
    u32 features; /* that kernels are compiled for */
    GraphExtent extent;
    bool keeps_memory; /* its runs differ much in size, so it never gives scratch memory back */
    bool is_planning;
    bool history_is_new; /* some history buffer of this run holds nothing yet */
    u32 run_count, step;
    Error failure;

    Scratch scratch[GRAPH_SCRATCH_LIMIT];
    u32 scratch_count;
    Buffer heaps[GRAPH_SCRATCH_LIMIT];
    HistoryBuffer history[GRAPH_HISTORY_LIMIT];
    /* Those since the last barrier, and from `first_declared` those of the next pass. */
    Access accesses[GRAPH_ACCESS_LIMIT];
    u32 access_count, first_declared;
    bool needs_barrier;

    Parameters parameters;
    Acceleration *acceleration;
    Background background;
} Graph;

/* Must make the same calls each time that one graph_run calls it, but for what depends on graph_download. */
typedef void GraphPasses(Graph *graph, void *context);

bool graph_run(Graph *graph, Device *device, u32 features, GraphPasses *passes, void *context, Error *error);
void graph_free(Graph *graph, Device *device);

/* Memory that holds nothing before its first use in this run, or after its last. */
Resource graph_scratch(Graph *graph, size_t size);
/* In place of a pass: what has been declared for it stays as it is until the next run. */
void graph_keep_declared(Graph *graph);
/* After graph_run has returned, lets further passes use that, and the history. */
void graph_resume(Graph *graph);
/* Memory that lasts from run to run, for as long as each asks for it by this static name and with this size. */
Resource graph_history(Graph *graph, const char *name, size_t size);

typedef struct {
    Resource current, previous;
} ResourcePair;

/* Two such buffers that change places in each run, so that no history is copied. */
ResourcePair graph_history_pair(Graph *graph, const char *name, size_t size);
static inline Resource graph_import(Buffer storage) { return (Resource){storage.buffer, 0, buffer_size(storage), 0}; }
Resource resource_part(Resource resource, size_t offset, size_t size);

size_t graph_scratch_bytes(const Graph *graph);
/* Of the history with this name, or of all for NULL. */
size_t graph_history_bytes(const Graph *graph, const char *name);

/* Declares an access of the next pass, and gives the address. The macros expect a variable `graph`. */
void *graph_access(Graph *graph, Resource resource, AccessKind kind);
#define READ(resource) {(const void *)graph_access(graph, resource, ACCESS_READ)}
#define WRITE(resource) {graph_access(graph, resource, ACCESS_WRITE)}
#define SHARE(resource) {graph_access(graph, resource, ACCESS_SHARE)}

static inline Grid over_pixels(u32 width, u32 height) { return (Grid){.width = width, .height = height}; }
static inline Grid over_list(u32 count) { return over_pixels(count, 1); }
/* The entries of the queue with this header. */
Grid over_queue(Graph *graph, Resource header);

void graph_dispatch(Graph *graph, KernelId kernel, Grid grid, const void *arguments, size_t size);
/* The variable arguments initialise the kernel's struct of arguments. */
#define GRAPH_PASS(graph, kernel, grid, ...)                                                                           \
    graph_dispatch(graph, KERNEL_##kernel, grid, &(kernel##_arguments){__VA_ARGS__}, sizeof(kernel##_arguments))

/* The passes between the first two calls run beside those that follow, until the third: one step of theirs between
 * two barriers. That hides a long chain of small passes, which would leave a GPU idle. They must not touch what
 * those others write, or write what they touch. They share one set of parameters, and their uploads happen at once. */
void graph_begin_background(Graph *graph);
void graph_end_background(Graph *graph);
void graph_join_background(Graph *graph);
/* What the background's passes before the mark write may be read by the others after they have awaited it. */
void graph_mark_background(Graph *graph);
void graph_await_mark(Graph *graph);

/* These do what their namesakes of device.h do, and nothing while planning. A failure ends up in graph_run's error; a
 * download then, as while planning, gives zeros. */
void graph_set_parameters(Graph *graph, const Parameters *parameters, Acceleration *acceleration);
void graph_span(Graph *graph, const char *name);
void graph_note_paths(Graph *graph, u32 count);
void graph_submit(Graph *graph);
void graph_upload(Graph *graph, Resource resource, const void *data);
void graph_download(Graph *graph, Resource resource, void *data);

#endif
