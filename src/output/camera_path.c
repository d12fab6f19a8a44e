#include "output/camera_path.h"

#include "base/json/fields.h"
#include "base/memory.h"

#define REQUIRED(member, kind) PARAM(#member, "", .offset = offsetof(CameraKey, member), .required = true, KIND_##kind)

static const Field key_fields[] = {
    REQUIRED(frame, INTEGER(0, 0, UINT32_MAX)),
    REQUIRED(position, VECTOR(3, -UNBOUNDED, UNBOUNDED, 0)),
    REQUIRED(yaw, NUMBER(0, -1e6, 1e6)),
    REQUIRED(pitch, NUMBER(0, -1.5708, 1.5708)),
    MEMBER(CameraKey, cut, "cut", BOOLEAN(false), ""),
    {},
};
static const Field key_item[] = {PARAM_GROUP("", "", key_fields)};
static const Field path_fields[] = {
    PARAM_INTEGER("schemaVersion", "", 1, 1),
    PARAM_LIST("keyframes", "", key_item, 1, CAMERA_PATH_KEY_LIMIT, .required = true),
    {},
};

static bool read_keys(json_t *root, CameraPath *path, Error *error) {
    if (!json_is_object(root)) return FAIL(error, ERROR_FORMAT, "A camera path is a JSON object with keyframes.");
    if (!fields_check(path_fields, root, error)) {
        error->id = ERROR_FORMAT;
        return false;
    }
    const json_t *list = json_object_get(root, "keyframes");
    if (!ALLOCATE(path->keys, json_array_size(list), error)) return false;
    for (CameraKey *key = path->keys; path->count < json_array_size(list); key++, path->count++) {
        fields_read(key_fields, json_array_get(list, path->count), key);
        if (path->count && key->frame <= key[-1].frame)
            return FAIL(error, ERROR_FORMAT,
                        "keyframes[%zu].frame is %u, but frames must rise, and the one before is %u.", path->count,
                        key->frame, key[-1].frame);
    }
    return true;
}

bool camera_path_parse(const void *text, size_t size, const char *name, CameraPath *path, Error *error) {
    *path = (CameraPath){};
    json_t *root = json_parse(text, size, name, error);
    bool ok = root && (read_keys(root, path, error) || FAIL_WITHIN(error, "%s", name));
    json_decref(root);
    if (!ok) camera_path_free(path);
    return ok;
}

bool camera_path_read(const char *file, const Roots *roots, CameraPath *path, Error *error) {
    *path = (CameraPath){};
    Bytes bytes;
    bool ok = file_read(file, roots, CAMERA_PATH_BYTE_LIMIT, &bytes, error) &&
              camera_path_parse(bytes.at, bytes.size, file, path, error);
    free(bytes.at);
    return ok;
}

void camera_path_free(CameraPath *path) {
    free(path->keys);
    *path = (CameraPath){};
}

bool camera_path_place(const CameraPath *path, u32 frame, Camera *camera) {
    if (!path->count) return false;
    size_t low = 0, high = path->count; /* the last key that is not after the frame, or the first */
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(path->keys[middle].frame <= frame ? &low : &high) = middle;
    }
    const CameraKey *from = &path->keys[low], *to = high < path->count ? from + 1 : from;
    f32 t =
        to == from || to->cut || frame < from->frame ? 0.0f : f32(frame - from->frame) / f32(to->frame - from->frame);
    vec3_store(camera->position, mix(vec3_load(from->position), vec3_load(to->position), t));
    camera->yaw = from->yaw + t * (f32)remainder((double)to->yaw - (double)from->yaw, 2.0 * M_PI);
    camera->pitch = mix(from->pitch, to->pitch, t);
    return from->cut && from->frame == frame;
}
