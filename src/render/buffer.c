#include "render/buffer.h"

bool buffer_resize(Device *device, Buffer *storage, size_t size, Error *error) {
    if (buffer_has_size(*storage, size)) return true;
    buffer_free(device, storage);
    if (size) storage->buffer = device_buffer_create(device, size, error);
    return storage->buffer || !size;
}

bool buffer_zero(Device *device, Buffer *storage, size_t size, Error *error) {
    if (size && buffer_has_size(*storage, size)) device_clear(device, storage->buffer, 0, size);
    return buffer_resize(device, storage, size, error);
}

bool buffer_upload(Device *device, Buffer *storage, const void *data, size_t size, Error *error) {
    return buffer_upload_within(device, storage, data, size, size, error);
}

bool buffer_upload_within(Device *device, Buffer *storage, const void *data, size_t size, size_t capacity,
                          Error *error) {
    if (!storage->buffer || storage->buffer->size < size) {
        DeviceBuffer *larger = device_buffer_create(device, capacity, error);
        if (!larger) return false;
        buffer_free(device, storage);
        storage->buffer = larger;
    }
    device_write(device, storage->buffer, 0, data, size);
    return true;
}

void buffer_free(Device *device, Buffer *storage) {
    device_buffer_free(device, storage->buffer);
    storage->buffer = NULL;
}

size_t buffers_size(const Buffer *buffers, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += buffer_size(buffers[i]);
    return size;
}

void buffers_free(Device *device, Buffer *buffers, size_t count) {
    for (size_t i = 0; i < count; i++) buffer_free(device, &buffers[i]);
}
