/* The kernel `convolve` with cooperative matrices: half floats in, float32 sums.
 *
 * A group has the same work as in the portable form, a tile of one slab for each row of its threads. Subgroups of any size
 * share those out, and pass the sums back to the threads to store. A tile's even and odd pixels are matrices apart, so
 * that every tap, even the coarser layer's, reads at a constant stride. */
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

#include "device/vulkan/shaders/launch.glsl"

layout(local_size_x = GROUP_WIDTH * GROUP_HEIGHT) in;

/* The driver's M, N and K. Each is 8 or 16. */
layout(constant_id = 1) const u32 PIXELS = 16u;
layout(constant_id = 2) const u32 OUTPUTS = 16u;
layout(constant_id = 3) const u32 INPUTS = 16u;
const u32 RUNS = TENSOR_TILE / PIXELS; /* even and odd ones in turn */
const u32 PARTS = SLAB_CHANNELS / OUTPUTS;
const u32 HALVES_PER_PLACE = 8u;

#define Values coopmat<float16_t, gl_ScopeSubgroup, PIXELS, INPUTS, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, INPUTS, OUTPUTS, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, PIXELS, OUTPUTS, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor

shared vec4 tile_sums[GROUP_HEIGHT * TENSOR_TILE * 4u];

u32 first_of_run(u32 run) { return run / 2u * 2u * PIXELS + run % 2u; }

void sum_tile(u32 row, u32 slab, u32 first, u32 y) {
    Sums sums[RUNS * PARTS];
    UNROLL for (u32 i = 0u; i < RUNS * PARTS; i++) sums[i] = Sums(0.0f);
    for (u32 number = 0u; number < tap_count(arguments); number++) {
        LayerTap tap = layer_tap(arguments, number, slab, first, y);
        for (u32 channel = 0u; channel < tap.slab_count * SLAB_CHANNELS; channel += INPUTS) {
            u32 start = tap.start + channel / SLAB_CHANNELS * tap.slab_stride + channel % SLAB_CHANNELS / HALVES_PER_PLACE;
            Weights weights[PARTS];
            UNROLL for (u32 part = 0u; part < PARTS; part++)
                coopMatLoad(weights[part], arguments.weights.at,
                            tap.weights + 2u * channel + part * OUTPUTS / HALVES_PER_PLACE, 2u, BY_ROWS);
            UNROLL for (u32 run = 0u; run < RUNS; run++) {
                Values values;
                coopMatLoad(values, tap.values.at, start + 2u * (first_of_run(run) * tap.half_steps / 2u),
                            2u * tap.half_steps, BY_ROWS);
                UNROLL for (u32 part = 0u; part < PARTS; part++)
                    sums[run * PARTS + part] = coopMatMulAdd(values, weights[part], sums[run * PARTS + part]);
            }
        }
    }
    UNROLL for (u32 i = 0u; i < RUNS * PARTS; i++)
        coopMatStore(sums[i], tile_sums, 4u * (row * TENSOR_TILE + first_of_run(i / PARTS)) + i % PARTS * OUTPUTS / 4u, 8u,
                     BY_ROWS);
}

void main() {
    u32 left = gl_WorkGroupID.x * TENSOR_TILE, top = gl_WorkGroupID.y * GROUP_HEIGHT, slabs = arguments.shape.slab_count;
    for (u32 row = gl_SubgroupID; row < GROUP_HEIGHT && top + row < launch.height; row += gl_NumSubgroups)
        sum_tile(row, (top + row) % slabs, left, (top + row) / slabs);
    barrier();

    u32 first = left + gl_LocalInvocationIndex % GROUP_WIDTH * THREAD_PIXELS, job = top + gl_LocalInvocationIndex / GROUP_WIDTH;
    if (first >= arguments.shape.width || job >= launch.height) return;
    vec16 sums[THREAD_PIXELS], biases = unpack_half16(arguments.weights.at, slab_weights(arguments, job % slabs));
    UNROLL for (u32 i = 0u; i < THREAD_PIXELS; i++) {
        u32 place = 4u * (gl_LocalInvocationIndex * THREAD_PIXELS + i);
        sums[i] = biases + vec16(tile_sums[place], tile_sums[place + 1u], tile_sums[place + 2u], tile_sums[place + 3u]);
    }
    store_sums(arguments, job % slabs, first, job / slabs, sums);
}
