#include "device/cpu/cpu.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "device/backend.h"
#include "device/cpu/embree_scene.h"
#include "device/cpu/prelude.h"
#include "device/cpu/texture.h"
#include "device/cpu/wide/wide.h"
#include "kernel/queue_header.h"

#include <stdio.h>
#include <string.h>
#include <xmmintrin.h>

/* Every call does its work before it returns. */
typedef struct {
    Device base;
    ARRAY(CpuTexture) textures;
    u32 first_free_texture; /* none before it is free */
    Parameters parameters;
    const EmbreeScene *embree;
    const char *span;
    double span_start;
    const WideForm *wide; /* NULL if it runs one thread at a time */
} CpuDevice;

typedef struct {
    CpuDevice *cpu;
    KernelId id;
    TileKernel *kernel; /* NULL for the wide form of `id` */
    const void *arguments;
    u32 width, height, tile_width, tile_height, columns;
} Launch;

thread_local KernelThread kernel_thread;

void count(u32 counter, u32 amount) { kernel_thread.counters[counter] += amount; }

static void run_tile(void *context, size_t index) {
    const Launch *launch = context;
    CpuDevice *cpu = launch->cpu;
    kernel_thread = (KernelThread){
        .parameters = &cpu->parameters, .textures = cpu->textures.at, .embree = cpu->embree, .wide = cpu->wide};
    u32 x = (u32)(index % launch->columns) * launch->tile_width,
        y = (u32)(index / launch->columns) * launch->tile_height;
    enum { DENORMALS_ARE_ZERO = 0x8040 }; /* as on a GPU, and as Embree asks */
    unsigned control = _mm_getcsr();
    _mm_setcsr(control | DENORMALS_ARE_ZERO);
    Tile tile = {x, min(x + launch->tile_width, launch->width), y, min(y + launch->tile_height, launch->height)};
    if (launch->kernel)
        launch->kernel(launch->arguments, tile);
    else
        wide_run(launch->id, launch->arguments, tile);
    _mm_setcsr(control);
    for (u32 i = 0; i < COUNTER_COUNT; i++)
        if (kernel_thread.counters[i]) atomic_add(cpu->base.open_report.counters[i], kernel_thread.counters[i]);
}

static TileKernel *find_kernel(KernelId id) { return usual_kernels[id] ? usual_kernels[id] : seldom_kernels[id]; }

static void choose_wide_form(Launch *launch) {
    if (launch->id == KERNEL_shade_plain)
        launch->id = KERNEL_shade_layered; /* its lanes skip what none of them needs */
    if (launch->cpu->wide->kernels[launch->id]) launch->kernel = NULL;
    if (launch->id != KERNEL_trace_paths) return;
    launch->kernel = wide_trace_paths;
    /* Long tiles keep the lanes full in late rounds, but each thread needs several. */
    launch->tile_width = WIDE_PATH_LIMIT;
    while (launch->tile_width > 256 && launch->tile_width * parallel_thread_count() * 8 > launch->width)
        launch->tile_width /= 2;
}

static void cpu_dispatch(Device *device, const Dispatch *dispatch) {
    CpuDevice *cpu = (CpuDevice *)device;
    const KernelInfo *info = kernel_info(dispatch->kernel);
    Grid grid = dispatch->grid;
    /* Rays like square tiles; filters like long rows. */
    bool is_square = info->grid == GRID_PIXELS && info->needs != NEEDS_IMAGES;
    Launch launch = {cpu,        dispatch->kernel, find_kernel(dispatch->kernel), dispatch->arguments,
                     grid.width, grid.height,      is_square ? 16 : 256,          is_square ? 16 : 8,
                     0};
    if (grid.queue) {
        launch.width = ((const u32 *)grid.queue->address)[grid.header_offset / sizeof(u32) + HEADER_ENTRY_COUNT];
        launch.height = 1;
    }
    if (cpu->wide) choose_wide_form(&launch);
    launch.columns = (launch.width + launch.tile_width - 1) / launch.tile_width;
    double start = clock_seconds();
    parallel_for((size_t)launch.columns * ((launch.height + launch.tile_height - 1) / launch.tile_height), run_tile,
                 &launch);
    device->wait_seconds += clock_seconds() - start;
}

static DeviceBuffer *cpu_buffer_create(Device *, size_t size, Error *error) {
    enum { CACHE_LINE = 64 };
    DeviceBuffer *buffer = memory_allocate(1, sizeof *buffer + CACHE_LINE + size, error);
    if (buffer) *buffer = (DeviceBuffer){size, __builtin_align_up((char *)(buffer + 1), CACHE_LINE)};
    return buffer;
}

static void cpu_buffer_free(Device *, DeviceBuffer *buffer) { free(buffer); }

static void cpu_write(Device *, DeviceBuffer *buffer, size_t offset, const void *data, size_t size) {
    memcpy((char *)buffer->address + offset, data, size);
}

static void cpu_clear(Device *, DeviceBuffer *buffer, size_t offset, size_t size) {
    memset((char *)buffer->address + offset, 0, size);
}

static bool cpu_read(Device *, DeviceBuffer *buffer, size_t offset, void *data, size_t size, Error *) {
    memcpy(data, (const char *)buffer->address + offset, size);
    return true;
}

static bool cpu_reads_format(Device *, PixelFormat format) { return format <= PIXEL_RGBA32F; }

static bool cpu_texture_create(Device *device, Image *image, bool srgb, u32 *number, Error *error) {
    CpuDevice *cpu = (CpuDevice *)device;
    while (cpu->first_free_texture < cpu->textures.count && cpu->textures.at[cpu->first_free_texture].image.pixels)
        cpu->first_free_texture++;
    *number = cpu->first_free_texture;
    if (*number == cpu->textures.count && !ARRAY_PUSH(&cpu->textures, error, (CpuTexture){})) return false;
    return cpu_texture_make(&cpu->textures.at[*number], image, srgb, error);
}

static void cpu_texture_free(Device *device, u32 number) {
    CpuDevice *cpu = (CpuDevice *)device;
    image_free(&cpu->textures.at[number].image);
    cpu->first_free_texture = min(cpu->first_free_texture, number);
}

static Acceleration *cpu_acceleration_create(Device *device, const TracedScene *scene, Error *error) {
    const WideForm *wide = ((CpuDevice *)device)->wide;
    return (Acceleration *)embree_scene_create(scene, wide ? wide->tracer : NULL, error);
}

static bool cpu_acceleration_update(Device *, Acceleration *acceleration, const TracedScene *scene,
                                    const TracedChanges *changes, Error *error) {
    return embree_scene_update((EmbreeScene *)acceleration, scene, changes, error);
}

static void cpu_acceleration_free(Device *, Acceleration *acceleration) {
    embree_scene_free((EmbreeScene *)acceleration);
}

static void cpu_set_parameters(Device *device, const Parameters *parameters, Acceleration *acceleration) {
    ((CpuDevice *)device)->parameters = *parameters;
    ((CpuDevice *)device)->embree = (const EmbreeScene *)acceleration;
}

static void cpu_span(Device *device, const char *name) {
    CpuDevice *cpu = (CpuDevice *)device;
    double now = clock_seconds();
    if (cpu->span) device_report_span(device, cpu->span, 1e3 * (now - cpu->span_start));
    cpu->span = name;
    cpu->span_start = now;
}

static bool cpu_submit(Device *device, uint64_t tag, Error *) {
    cpu_span(device, NULL);
    device_report_end(device, tag);
    return true;
}

static bool cpu_finish(Device *device, Error *error) { return cpu_submit(device, 0, error); }

static void cpu_close(Device *device) {
    CpuDevice *cpu = (CpuDevice *)device;
    for (size_t i = 0; i < cpu->textures.count; i++) image_free(&cpu->textures.at[i].image);
    ARRAY_FREE(&cpu->textures);
    free(cpu);
}

DeviceInfo cpu_info(void) {
    DeviceInfo info = {.kind = DEVICE_CPU, .tracer = TRACER_EMBREE, .usable = true};
    snprintf(info.name, sizeof info.name, "CPU, %u thread%s", parallel_thread_count(),
             parallel_thread_count() == 1 ? "" : "s");
    return info;
}

Device *cpu_open(DeviceOptions options, Error *error) {
    static const DeviceBackend backend = {
        .close = cpu_close,
        .buffer_create = cpu_buffer_create,
        .buffer_free = cpu_buffer_free,
        .write = cpu_write,
        .clear = cpu_clear,
        .read = cpu_read,
        .reads_format = cpu_reads_format,
        .texture_create = cpu_texture_create,
        .texture_free = cpu_texture_free,
        .acceleration_create = cpu_acceleration_create,
        .acceleration_update = cpu_acceleration_update,
        .acceleration_free = cpu_acceleration_free,
        .set_parameters = cpu_set_parameters,
        .dispatch = cpu_dispatch,
        .span = cpu_span,
        .submit = cpu_submit,
        .finish = cpu_finish,
    };
    CpuDevice *cpu;
    if (!ALLOCATE(cpu, 1, error)) return NULL;
    cpu->base = (Device){.backend = &backend, .info = cpu_info(), .path_budget = 1 << 18};
    cpu->wide = wide_form(options.lane_limit);
    return &cpu->base;
}
