#include "device/backend.h"

#include <string.h>

DeviceBuffer *device_buffer_create(Device *device, size_t size, Error *error) {
    return device->backend->buffer_create(device, size ? (size + 15) & ~(size_t)15 : 16, error);
}

void device_buffer_free(Device *device, DeviceBuffer *buffer) {
    if (buffer) device->backend->buffer_free(device, buffer);
}

void device_write(Device *device, DeviceBuffer *buffer, size_t offset, const void *data, size_t size) {
    if (size) device->backend->write(device, buffer, offset, data, size);
}

void device_clear(Device *device, DeviceBuffer *buffer, size_t offset, size_t size) {
    if (size) device->backend->clear(device, buffer, offset, size);
}

bool device_read(Device *device, DeviceBuffer *buffer, size_t offset, void *data, size_t size, Error *error) {
    return device->backend->read(device, buffer, offset, data, size, error);
}

bool device_texture_create(Device *device, Image *image, bool srgb, u32 *number, size_t *bytes, Error *error) {
    Image texture = *image;
    *image = (Image){};
    bool ok = true;
    if (!device->backend->reads_format(device, texture.format)) {
        Image compressed = texture;
        texture = (Image){};
        ok = image_decompress(&compressed, &texture, error);
        image_free(&compressed);
    }
    *bytes = ok ? image_level_offset(&texture, texture.level_count) : 0;
    ok = ok && device->backend->texture_create(device, &texture, srgb, number, error);
    image_free(&texture);
    return ok;
}

void device_texture_free(Device *device, u32 number) { device->backend->texture_free(device, number); }

Acceleration *device_acceleration_create(Device *device, const TracedScene *scene, Error *error) {
    return device->backend->acceleration_create(device, scene, error);
}

bool device_acceleration_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                                const TracedChanges *changes, Error *error) {
    return device->backend->acceleration_update(device, acceleration, scene, changes, error);
}

void device_acceleration_free(Device *device, Acceleration *acceleration) {
    if (acceleration) device->backend->acceleration_free(device, acceleration);
}

void device_set_parameters(Device *device, const Parameters *parameters, Acceleration *acceleration) {
    device->backend->set_parameters(device, parameters, acceleration);
}

void device_dispatch(Device *device, const Dispatch *dispatch) {
    if (dispatch->grid.queue || (dispatch->grid.width && dispatch->grid.height))
        device->backend->dispatch(device, dispatch);
}

void device_prepare(Device *device, KernelId kernel, u32 features) {
    if (device->backend->prepare) device->backend->prepare(device, kernel, features);
}

enum { LARGEST_BUDGET_GROWTH = 32 }; /* after one batch */

u32 device_path_budget(const Device *device) { return device->path_budget; }
u32 device_largest_path_budget(const Device *device) {
    return min(device->largest_path_budget, LARGEST_BUDGET_GROWTH * device->path_budget);
}
void device_note_paths(Device *device, u32 count) { device->open_batch_paths = max(device->open_batch_paths, count); }

/* A small batch is mostly fixed costs, so it can only show that more would fit. The budget moves in powers of two, and
 * grows only while there is twice the room, so that it settles. */
void device_measure_batch(Device *device, u32 paths, double milliseconds) {
    constexpr double LONGEST_BATCH_MILLISECONDS = 200;
    constexpr u32 LEAST_BUDGET = 1 << 14;
    if (!paths || milliseconds <= 0) return;
    double fitting = paths * LONGEST_BATCH_MILLISECONDS / milliseconds;
    u32 budget = device->path_budget;
    while (milliseconds > LONGEST_BATCH_MILLISECONDS && budget > fitting && budget > LEAST_BUDGET) budget /= 2;
    while (4.0 * budget <= fitting && budget < LARGEST_BUDGET_GROWTH * paths && budget < device->largest_path_budget)
        budget *= 2;
    device->path_budget = budget;
}

void device_span(Device *device, const char *name) { device->backend->span(device, name); }
bool device_submit(Device *device, uint64_t tag, Error *error) { return device->backend->submit(device, tag, error); }
bool device_finish(Device *device, Error *error) { return device->backend->finish(device, error); }
double device_wait_seconds(const Device *device) { return device->wait_seconds; }
double device_compile_seconds(const Device *device) { return device->compile_seconds; }

void device_report_span(Device *device, const char *name, double milliseconds) {
    DeviceReport *report = &device->open_report;
    u32 i = 0;
    while (i < report->span_count && strcmp(report->spans[i].name, name) != 0) i++;
    if (i == DEVICE_SPAN_LIMIT) return;
    if (i == report->span_count) report->spans[report->span_count++].name = name;
    report->spans[i].milliseconds += milliseconds;
}

void device_report_end(Device *device, uint64_t tag) {
    if (!tag) return;
    device->open_report.tag = tag;
    device->reports[device->reports_made++ % DEVICE_REPORT_LIMIT] = device->open_report;
    device->open_report = (DeviceReport){};
    if (device->reports_made - device->reports_taken > DEVICE_REPORT_LIMIT) device->reports_taken++;
}

bool device_take_report(Device *device, DeviceReport *report) {
    if (device->backend->poll) device->backend->poll(device);
    if (device->reports_taken == device->reports_made) return false;
    *report = device->reports[device->reports_taken++ % DEVICE_REPORT_LIMIT];
    return true;
}
