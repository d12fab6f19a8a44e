#include "session/internal.h"

#include "original/names.h"
#include "result/stamp.h"

#include <inttypes.h>
#include <string.h>

uint64_t id_parse(const char *text) {
    size_t digits = strspn(text, "0123456789");
    uint64_t id = digits && digits < 19 && !text[digits] ? strtoull(text, NULL, 10) : 0;
    return id ? id : UINT64_MAX;
}

uint64_t id_read(const json_t *id) {
    if (json_is_string(id)) return id_parse(json_string_value(id));
    double number = json_number_value(id);
    return number >= 1 && number < 1e18 ? (uint64_t)number : UINT64_MAX;
}

static void evict_for(Session *session, size_t size) {
    while (session->picture_count) {
        StoredPicture *pictures = session->pictures, *oldest = pictures;
        size_t total = size;
        for (u32 i = 0; i < session->picture_count; i++) {
            total += pictures[i].png.size;
            if (pictures[i].last_use < oldest->last_use) oldest = &pictures[i];
        }
        if (session->picture_count < CAPTURE_LIMIT && total <= CAPTURE_BYTE_LIMIT) return;
        free(oldest->png.at);
        json_decref(oldest->info);
        memmove(oldest, oldest + 1, (size_t)(pictures + --session->picture_count - oldest) * sizeof *oldest);
    }
}

static json_t *with_addresses(json_t *info, StoredKind kind, uint64_t id) {
    json_int_t number = (json_int_t)id;
    if (kind == STORED_COMPARISON)
        return json_merged(info, json_pack("{s:o, s:o, s:o}", "id", json_sprintf("%" PRIu64, id), "resource",
                                           json_sprintf(URI_PREFIX "comparisons/%" PRIu64, id), "heatmapUri",
                                           json_sprintf(URI_PREFIX "comparisons/%" PRIu64 "/heatmap.png", id)));
    return json_merged(info,
                       json_pack("{s:I, s:I, s:o, s:s}", "id", number, "captureId", number, "resource",
                                 json_sprintf(URI_PREFIX "captures/%" PRIu64 ".png", id), "mimeType", "image/png"));
}

json_t *session_store_picture(Session *session, StoredKind kind, Image *image, const Encoding *encoding, json_t *info,
                              Error *error) {
    Bytes png = {};
    bool encoded =
        json_checked(info, error) &&
        (encoding ? stamped_image_encode(".png", image, 0, (ColorTags){.displayed = *encoding}, &png, error)
                  : image_encode(".png", image, &png, error)) &&
        (png.size <= CAPTURE_BYTE_LIMIT ||
         FAIL(error, ERROR_LIMIT, "A capture has at most %d bytes; choose a smaller output size.", CAPTURE_BYTE_LIMIT));
    image_free(image);
    json_t *copy = NULL;
    pthread_mutex_lock(&session->cache_lock);
    if (encoded) {
        info = with_addresses(info, kind, ++session->last_picture_id);
        copy = json_checked(json_deep_copy(info), error);
    }
    if (copy) {
        evict_for(session, png.size);
        session->pictures[session->picture_count++] =
            (StoredPicture){session->last_picture_id, ++session->picture_clock, kind, png, info};
    } else {
        free(png.at);
        json_decref(info);
    }
    pthread_mutex_unlock(&session->cache_lock);
    return copy;
}

json_t *session_stored_picture(Session *session, StoredKind kind, uint64_t id, Bytes *png, Error *error) {
    pthread_mutex_lock(&session->cache_lock);
    StoredPicture *found = NULL;
    for (u32 i = 0; i < session->picture_count; i++)
        if (session->pictures[i].kind == kind && (!id || session->pictures[i].id == id)) found = &session->pictures[i];
    json_t *info = found ? json_checked(json_deep_copy(found->info), error) : NULL;
    if (!found)
        error_set(error, ERROR_ARGUMENT,
                  id && id <= session->last_picture_id ? "That %s is no longer kept." : "There is no such %s.",
                  kind == STORED_CAPTURE ? "capture" : "comparison");
    if (info) found->last_use = ++session->picture_clock;
    if (info && png) *png = (Bytes){memory_copy(found->png.at, found->png.size, 1, error), found->png.size};
    pthread_mutex_unlock(&session->cache_lock);
    if (!info || !png || png->at) return info;
    json_decref(info);
    return NULL;
}

json_t *session_stored_pictures(Session *session, StoredKind kind) {
    json_t *list = json_array();
    pthread_mutex_lock(&session->cache_lock);
    for (u32 i = 0; i < session->picture_count; i++)
        if (session->pictures[i].kind == kind) list = json_plus(list, json_deep_copy(session->pictures[i].info));
    pthread_mutex_unlock(&session->cache_lock);
    return list;
}
