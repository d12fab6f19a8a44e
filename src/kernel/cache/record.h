/* What the paths that train a frame's radiance cache record of each vertex, beside their RecordedVertex. */
#ifndef KERNEL_CACHE_RECORD_H
#define KERNEL_CACHE_RECORD_H

#include "kernel/cache/lookup.h"
#include "kernel/guiding/guide.h"

STRUCT(CacheRecord) {
    uvec4 light;  /* pack_vector of the path's light so far, with what this vertex emits, and of its cell_kind */
    uvec2 weight; /* pack_color of its cache_weight; 0 where the path met nothing that scatters */
    u32 normal;   /* pack_direction of the triangle's */
    u32 unused;
};

BUFFER(CacheRecordBuffer, CacheRecord, 16);
READ_BUFFER(CacheRecordInput, CacheRecord, 16);

/* The two steps of recording a vertex. */
KERNEL_FN void record_cache_arrival(CacheRecordBuffer records, Path path) {
    records.at[record_index(path)].weight = uvec2(0u, 0u);
}

KERNEL_FN void record_cache_vertex(CacheRecordBuffer records, PathVertex vertex, vec3 light) {
    CacheRecord record;
    record.light = pack_vector(light, cell_kind(vertex));
    record.weight = pack_color(cache_weight(vertex));
    record.normal = pack_direction(normalize_or(vertex.surface.geometric_normal, vec3(0.0f, 1.0f, 0.0f)));
    record.unused = 0u;
    records.at[record_index(vertex.path)] = record;
}

/* A finished wave of training paths. */
STRUCT(TrainingPaths) {
    RecordedVertexInput vertices;
    CacheRecordInput records;
    Vec4Input totals; /* each path's light */
};

#endif
