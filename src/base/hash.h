/* Non-cryptographic hashes, which are the same on every machine. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>
#include <string.h>

static const uint64_t fnv_offset_basis = 0xcbf29ce484222325u, fnv_prime = 0x100000001b3u;

/* FNV-1a, continued from `hash`; 0 starts one. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    if (!hash) hash = fnv_offset_basis;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot follow a number's bytes
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * fnv_prime;
    return hash;
}

/* NULL is the empty text. */
static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Continues `hash` with a number, through SplitMix64's finalizer. The result is mixed well enough to be summed, where
 * order must not count. */
static inline uint64_t hash_number(uint64_t hash, uint64_t number) {
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15u + number + 1;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9u;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111ebu;
    return hash ^ hash >> 31;
}

#endif
