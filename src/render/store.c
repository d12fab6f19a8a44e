#include "render/store.h"

bool store_resize(Device *device, Store *store, size_t size, Error *error) {
    if (store_has_size(*store, size)) return true;
    store_free(device, store);
    if (size) store->buffer = device_buffer_create(device, size, error);
    return store->buffer || !size;
}

bool store_zero(Device *device, Store *store, size_t size, Error *error) {
    if (size && store_has_size(*store, size)) device_clear(device, store->buffer, 0, size);
    return store_resize(device, store, size, error);
}

bool store_upload(Device *device, Store *store, const void *data, size_t size, Error *error) {
    if (!store->buffer || store->buffer->size < size) {
        DeviceBuffer *larger = device_buffer_create(device, size, error);
        if (!larger) return false;
        store_free(device, store);
        store->buffer = larger;
    }
    device_write(device, store->buffer, 0, data, size);
    return true;
}

void store_free(Device *device, Store *store) {
    device_buffer_free(device, store->buffer);
    store->buffer = NULL;
}

size_t stores_size(const Store *stores, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += store_size(stores[i]);
    return size;
}

void stores_free(Device *device, Store *stores, size_t count) {
    for (size_t i = 0; i < count; i++) store_free(device, &stores[i]);
}
