/* What a kind of device implements. Each function is that of device.h with the same name. */
#ifndef DEVICE_BACKEND_H
#define DEVICE_BACKEND_H

#include "device/device.h"

typedef struct {
    void (*close)(Device *);
    DeviceBuffer *(*buffer_create)(Device *, size_t, Error *);
    void (*buffer_free)(Device *, DeviceBuffer *);
    void (*write)(Device *, DeviceBuffer *, size_t, const void *, size_t);
    void (*clear)(Device *, DeviceBuffer *, size_t, size_t);
    bool (*read)(Device *, DeviceBuffer *, size_t, void *, size_t, Error *);
    bool (*reads_format)(Device *, PixelFormat); /* else textures come decompressed */
    bool (*texture_create)(Device *, Image *, bool, u32 *, Error *);
    void (*texture_free)(Device *, u32);
    Acceleration *(*acceleration_create)(Device *, const TracedScene *, Error *);
    bool (*acceleration_update)(Device *, Acceleration *, const TracedScene *, const TracedChanges *, Error *);
    void (*acceleration_free)(Device *, Acceleration *);
    void (*set_parameters)(Device *, const Parameters *, Acceleration *);
    void (*dispatch)(Device *, const Dispatch *);
    void (*prepare)(Device *, KernelId, u32); /* may be NULL */
    void (*span)(Device *, const char *);
    bool (*submit)(Device *, uint64_t, Error *);
    bool (*finish)(Device *, Error *);
    void (*poll)(Device *); /* collects finished batches; may be NULL */
} DeviceBackend;

enum { DEVICE_REPORT_LIMIT = 8 };

/* Each device's own struct begins with this. */
struct Device {
    const DeviceBackend *backend;
    DeviceInfo info;
    u32 path_budget, largest_path_budget;
    u32 open_batch_paths;
    bool expects_edits, expects_many_scenes;
    double wait_seconds, compile_seconds;
    DeviceReport open_report; /* what batches have measured since the last tag */
    DeviceReport reports[DEVICE_REPORT_LIMIT];
    uint64_t reports_made, reports_taken;
};

void device_report_span(Device *device, const char *name, double milliseconds);
/* Adapts the path budget to the time that a batch with this many paths took. */
void device_measure_batch(Device *device, u32 paths, double milliseconds);
/* Closes the open report, unless the tag is 0. */
void device_report_end(Device *device, uint64_t tag);

#endif
