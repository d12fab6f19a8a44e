/* A mutator for inputs that are JSON. Half the time it changes one value and keeps the text valid, since changing bytes
 * seldom gets past the parser. */
#include "session/random_actions.h"
#include "session/studio.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static json_t *odd_value(uint64_t *seed) {
    static json_t *values;
    if (!values)
        values = parse_loosely("[0, 1, 2, -1, 0.5, 3, 4, 4294967295, 2147483647, 1e18, -1e18, 1e-45, 1e39, 1e308, "
                               "true, false, null, [], {}, [0, 0, 0],"
                               "[1e18, -1e18, 1e18], '', '.', '..', '/', 'all', 'mix', 'Paint', 'Panel', 'Lamp', "
                               "'Slide', 'Blue', 'Front', 'green.png',"
                               "'sky.pfm', 'studio.gltf', 'studio.bin', 'a.json', '%%s%%n', '\\u00e9\\n']");
    return json_deep_copy(json_array_get(values, random_below(seed, u32(json_array_size(values)))));
}

static void mutate(json_t *value, uint64_t *seed) {
    u32 count = u32(json_array_size(value) + json_object_size(value));
    if (!count) return;
    u32 position = random_below(seed, count), choice = random_below(seed, 8);
    void *member = json_object_iter(value);
    for (u32 i = 0; member && i < position; i++) member = json_object_iter_next(value, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(value, position);
    if (json_array_size(child) + json_object_size(child) && random_below(seed, 8)) {
        mutate(child, seed);
    } else if (member && choice == 0) {
        json_object_del(value, json_object_iter_key(member));
    } else if (member) {
        json_object_iter_set_new(value, member, odd_value(seed));
    } else if (choice < 3) {
        json_array_append_new(value, json_deep_copy(child));
    } else {
        json_array_set_new(value, position, odd_value(seed));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    json_t *value = seed % 2 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!value) return LLVMFuzzerMutate(data, size, capacity);
    mutate(value, &(uint64_t){seed});
    size = json_dumpb(value, (char *)data, capacity, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(value);
    return size < capacity ? size : capacity;
}
