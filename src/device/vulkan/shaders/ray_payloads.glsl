/* What the stages of the ray-tracing pipeline hand each other: ids and barycentrics, never a material. */
#extension GL_EXT_ray_tracing : require

struct PathPayload { /* 28 bytes */
    Hit hit;
    u32 seed;
    f32 spread;
    u32 flags;
};

struct ShadowPayload { /* 16 bytes */
    u32 seed, flags;
    bool missed, filtered;
};
