#include "render/upload/display.h"

bool device_display_update(DeviceDisplay *uploaded, Device *device, const HostProgram *program, Error *error) {
    /* Lavapipe loads a step even in the turn that leaves the loop, so there is always one more than the program has. */
    size_t room = (program->steps.count + 1) * sizeof(ColorStep);
    if (buffer_size(uploaded->steps) < room) {
        device_display_free(uploaded, device);
        if (!buffer_resize(device, &uploaded->steps, room, error)) return false;
    }
    if (uploaded->source == program || !program->steps.count) return true;
    uploaded->source = NULL;
    if (!buffer_upload(device, &uploaded->steps, program->steps.at, program->steps.count * sizeof(ColorStep), error) ||
        !buffer_upload(device, &uploaded->table, program->table.at, program->table.count * sizeof(vec4), error))
        return false;
    uploaded->source = program;
    return true;
}

Display device_display_of(const DeviceDisplay *uploaded, Display display) {
    display.program.steps.at = buffer_address(uploaded->steps);
    display.program.table.at = buffer_address(uploaded->table);
    return display;
}

void device_display_free(DeviceDisplay *uploaded, Device *device) {
    buffer_free(device, &uploaded->steps);
    buffer_free(device, &uploaded->table);
    uploaded->source = NULL;
}
