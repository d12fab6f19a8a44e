/* A device buffer that is made when it is first needed and follows the size that is asked of it. */
#ifndef RENDER_BUFFER_H
#define RENDER_BUFFER_H

#include "device/device.h"

/* Zero is an empty one. Released with buffer_free. */
typedef struct {
    DeviceBuffer *buffer;
} Buffer;

/* Keeps the buffer if it has this size, else makes a zeroed one; a size of 0 holds no memory. */
bool buffer_resize(Device *device, Buffer *storage, size_t size, Error *error);
/* The same, and all zero afterwards. */
bool buffer_zero(Device *device, Buffer *storage, size_t size, Error *error);
/* Replaces the content, growing if need be. There is a buffer afterwards, even for a size of 0. */
bool buffer_upload(Device *device, Buffer *storage, const void *data, size_t size, Error *error);
/* The same, but if it must grow, it grows to `capacity` bytes. */
bool buffer_upload_within(Device *device, Buffer *storage, const void *data, size_t size, size_t capacity,
                          Error *error);
void buffer_free(Device *device, Buffer *storage);

static inline void *buffer_address(Buffer storage) { return storage.buffer ? storage.buffer->address : NULL; }
static inline size_t buffer_size(Buffer storage) { return storage.buffer ? storage.buffer->size : 0; }
static inline bool buffer_has_size(Buffer storage, size_t size) {
    return buffer_size(storage) == __builtin_align_up(size, 16);
}

size_t buffers_size(const Buffer *buffers, size_t count);
void buffers_free(Device *device, Buffer *buffers, size_t count);

#endif
