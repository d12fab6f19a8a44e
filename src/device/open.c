#include "device/vulkan/open.h"
#include "device/backend.h"
#include "device/cpu/cpu.h"

#include <stdio.h>

size_t device_list(DeviceInfo *devices, size_t capacity) {
    if (!capacity) return 0;
    devices[0] = cpu_info();
    return 1 + vulkan_list(devices + 1, capacity - 1);
}

Device *device_open(DeviceOptions options, Error *error) {
    bool needs_vulkan = options.tracer != TRACER_AUTO && options.tracer != TRACER_EMBREE;
    if ((options.kind == DEVICE_CPU && needs_vulkan) ||
        (options.kind == DEVICE_VULKAN && options.tracer == TRACER_EMBREE)) {
        error_set(error, ERROR_ARGUMENT, "The %s tracer does not run on the %s device.", tracer_name(options.tracer),
                  device_kind_name(options.kind));
        return NULL;
    }
    if (options.kind == DEVICE_CPU || options.tracer == TRACER_EMBREE) return cpu_open(options, error);
    if (options.kind == DEVICE_VULKAN) return vulkan_open(options, true, error);

    Error refusal;
    Device *device = vulkan_open(options, false, &refusal);
    if (device) return device;
    device = cpu_open(options, error);
    if (device) snprintf(device->info.reason, sizeof device->info.reason, "%.500s", refusal.message);
    return device;
}

void device_close(Device *device) {
    if (device) device->backend->close(device);
}

const DeviceInfo *device_info(const Device *device) { return &device->info; }

void device_expect_edits(Device *device) { device->expects_edits = true; }
void device_expect_many_scenes(Device *device) { device->expects_many_scenes = true; }

const char *device_kind_name(DeviceKind kind) { return (const char *[]){"auto", "cpu", "vulkan"}[kind]; }
const char *tracer_name(Tracer tracer) {
    return (const char *[]){"auto", "bvh", "pipeline", "embree", "query"}[tracer];
}
