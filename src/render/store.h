/* A device buffer that is made when it is first needed and follows the size that is asked of it. */
#ifndef RENDER_STORE_H
#define RENDER_STORE_H

#include "device/device.h"

/* Zero is an empty one. Released with store_free. */
typedef struct {
    DeviceBuffer *buffer;
} Store;

/* Keeps the buffer if it has this size, else makes a zeroed one; a size of 0 holds no memory. */
bool store_resize(Device *device, Store *store, size_t size, Error *error);
/* The same, and all zero afterwards. */
bool store_zero(Device *device, Store *store, size_t size, Error *error);
/* Replaces the content, growing if need be. There is a buffer afterwards, even for a size of 0. */
bool store_upload(Device *device, Store *store, const void *data, size_t size, Error *error);
void store_free(Device *device, Store *store);

static inline void *store_address(Store store) { return store.buffer ? store.buffer->address : NULL; }
static inline size_t store_size(Store store) { return store.buffer ? store.buffer->size : 0; }
static inline bool store_has_size(Store store, size_t size) {
    return store_size(store) == __builtin_align_up(size, 16);
}

size_t stores_size(const Store *stores, size_t count);
void stores_free(Device *device, Store *stores, size_t count);

#endif
