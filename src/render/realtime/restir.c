/* The passes of ReSTIR DI, GI and PT. */
#include "render/realtime/frame.h"

#include "kernel/restir/direct.h"

const char DIRECT_RESERVOIRS[] = "direct reservoirs", INDIRECT_RESERVOIRS[] = "indirect reservoirs";

/* With a denoiser, the share of a settled pixel's light that comes from reuse. */
static constexpr f32 DIRECT_REUSED_SHARE = 0.1f;
static constexpr f32 INDIRECT_REUSED_SHARE = 0.2f;

void restir_create_resources(Graph *graph, Frame *frame) {
    FrameResources *resources = &frame->resources;
    size_t direct = frame_uses(frame, FRAME_RESTIR_DI) ? frame->capacity : 0,
           indirect = frame_uses(frame, FRAME_RESTIR_INDIRECT) ? frame->capacity : 0;
    size_t reservoir_size =
        (frame_uses(frame, FRAME_RESTIR_PT) ? PT_RESERVOIR_WORDS : GI_RESERVOIR_WORDS) * sizeof(uvec2);
    resources->direct_reservoirs = graph_history(graph, DIRECT_RESERVOIRS, direct * DI_RESERVOIR_WORDS * sizeof(uvec2));
    resources->indirect_reservoirs = graph_history(graph, INDIRECT_RESERVOIRS, indirect * reservoir_size);
    resources->reconnections = graph_scratch(graph, indirect * RECORD_PLANE_COUNT * sizeof(uvec4));
    resources->candidate_reservoirs = graph_scratch(graph, indirect * reservoir_size);
    resources->candidate_values = graph_scratch(graph, indirect * sizeof(uvec4));
    resources->fresh_light = graph_scratch(graph, indirect * sizeof(u32));
}

/* Each two passes give a pixel a partner. An odd one gives it only to young pixels. */
static u32 spatial_passes(const Frame *frame, bool direct) {
    return direct ? frame->restir.di_spatial_reuse_passes : frame->restir.spatial_reuse_passes;
}
static u32 neighbour_count(const Frame *frame, bool direct) { return (spatial_passes(frame, direct) + 1) / 2; }

/* Without its buffers. */
static Reuse reuse_numbers(const Frame *frame, bool direct) {
    const RestirSettings *restir = &frame->restir;
    bool is_temporal = frame->has_reservoirs && (direct ? restir->di_temporal_reuse : restir->temporal_reuse);
    return (Reuse){
        .confidence_limit = !is_temporal ? 0
                            : direct     ? restir->di_m_clamp
                                         : restir->m_clamp,
        .age_limit = frame->scene_moves ? restir->reservoir_max_age : NONE,
        .neighbours = neighbour_count(frame, direct),
        .settled_neighbours = spatial_passes(frame, direct) / 2,
        .tile_size = restir->spatial_radius + 1,
        .settled_share = !frame->denoises ? 1
                         : direct         ? DIRECT_REUSED_SHARE
                                          : INDIRECT_REUSED_SHARE,
        .flags = (restir->reservoir_reprojection ? REUSE_REPROJECTS : 0) |
                 (restir->reservoir_validation ? REUSE_VALIDATES : 0),
    };
}

/* Those of any shift. */
static ShiftResources reuse_resources(const Frame *frame, bool direct) {
    const FrameResources *resources = &frame->resources;
    return (ShiftResources){.numbers.reuse = reuse_numbers(frame, direct),
                            .geometry = resources->geometry.current,
                            .surfaces = resources->surfaces.current,
                            .motions = resources->motions,
                            .plans = resources->plans};
}

static Reuse read_reuse(Graph *graph, const Frame *frame, bool direct) {
    ShiftResources resources = reuse_resources(frame, direct);
    return read_shift(graph, &resources).reuse;
}

static FirstHits read_first_hits(Graph *graph, const Frame *frame) {
    IntegratorResources resources = integrator_resources(frame);
    return (FirstHits){READ(resources.camera_hits),
                       READ(resources.materials),
                       {READ(resources.guiding_cells), READ(resources.guiding_cdfs)}};
}

/* One of several images of the frame's size in a resource. */
static Resource plane_of(const Frame *frame, Resource planes, u32 plane) {
    size_t size = (size_t)frame->job.parameters.frame.width * frame->job.parameters.frame.height * sizeof(uvec4);
    return resource_part(planes, plane * size, size);
}

static void trace_visibility(Graph *graph, const Frame *frame, Wave band, Resource answers) {
    PassQueues queues = frame->resources.queues;
    graph_span(graph, "restir_shade");
    trace_shadow_rays(graph, queues.shadows, filters_shadows(&frame->job.parameters) ? queues.indices : (Queue){},
                      (SumResources){.lobes = answers});
    end_band(graph, frame, band);
}

void restir_direct(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource reservoirs = graph_scratch(graph, resources->direct_reservoirs.size),
             values = graph_scratch(graph, frame->capacity * sizeof(uvec4)),
             answers = graph_scratch(graph, values.size),
             partners_answers = graph_scratch(graph, values.size * neighbour_count(frame, true));
    FOR_EACH_BAND(band, frame) {
        graph_span(graph, "restir_candidate");
        pass_queues_empty(graph, resources->queues);
        GRAPH_PASS(graph, direct_initial, over_band(frame, band), .wave = band,
                   .gbuffer = read_gbuffer(graph, frame, false), .first = read_first_hits(graph, frame),

                   .candidates = 2 * frame->restir.di_candidate_samples, .reservoirs = WRITE(reservoirs),
                   .values = WRITE(values), .answers = WRITE(answers),
                   .shadows = append_shadow_rays(graph, resources->queues.shadows));
        trace_visibility(graph, frame, band, answers);
    }
    graph_span(graph, "restir_temporal");
    GRAPH_PASS(graph, direct_temporal, over_frame(frame), .reuse = read_reuse(graph, frame, true),
               .previous = read_gbuffer(graph, frame, true), .history = READ(resources->direct_reservoirs),
               .values = READ(values), .answers = READ(answers), .reservoirs = WRITE(reservoirs),
               .lobes = WRITE(resources->sums.lobes));
    for (u32 turn = 0; turn < neighbour_count(frame, true); turn++) {
        Resource plane = plane_of(frame, partners_answers, turn);
        FOR_EACH_BAND(band, frame) {
            graph_span(graph, "restir_spatial");
            pass_queues_empty(graph, resources->queues);
            GRAPH_PASS(graph, direct_shift, over_band(frame, band), .wave = band,
                       .reuse = read_reuse(graph, frame, true), .turn = turn, .first = read_first_hits(graph, frame),
                       .reservoirs = READ(reservoirs), .answers = WRITE(plane),
                       .shadows = append_shadow_rays(graph, resources->queues.shadows));
            trace_visibility(graph, frame, band, plane);
        }
    }
    graph_span(graph, "restir_spatial");
    GRAPH_PASS(graph, direct_spatial, over_frame(frame), .reuse = read_reuse(graph, frame, true),
               .first = read_first_hits(graph, frame), .reservoirs = READ(reservoirs),
               .answers = READ(partners_answers), .history = WRITE(resources->direct_reservoirs),
               .lobes = WRITE(resources->sums.lobes));
}

static CandidatesOutput write_candidates(Graph *graph, const FrameResources *resources) {
    return (CandidatesOutput){WRITE(resources->candidate_reservoirs), WRITE(resources->candidate_values)};
}

void restir_take_candidates(Graph *graph, const Frame *frame, Wave wave) {
    const FrameResources *resources = &frame->resources;
    graph_span(graph, frame_uses(frame, FRAME_RESTIR_PT) ? "restir_pt_initial" : "restir_gi_initial");
    GRAPH_PASS(graph, indirect_initial, over_band(frame, wave), .wave = wave,
               .camera_hits = READ(resources->camera_hits.current), .reuse = read_reuse(graph, frame, false),
               .reconnections = READ(resources->reconnections), .lobes = WRITE(resources->sums.lobes),
               .candidates = write_candidates(graph, resources), .fresh_light = WRITE(resources->fresh_light));
}

static ShiftResources shift_resources(const Frame *frame, u32 kind) {
    const FrameResources *resources = &frame->resources;
    bool to_history = kind == SHIFT_TO_HISTORY;
    ShiftResources shift = reuse_resources(frame, false);
    shift.numbers.kind = kind;
    shift.reservoirs = kind == SHIFT_FROM_HISTORY ? resources->indirect_reservoirs : resources->candidate_reservoirs;
    shift.camera_hits = to_history ? resources->camera_hits.previous : resources->camera_hits.current;
    shift.materials = to_history ? resources->materials.previous : resources->materials.current;
    return shift;
}

/* Runs the queued shifts through the integrator, with the replay hook on. */
static void replay_paths(Graph *graph, const Frame *frame, IntegratorResources resources, const PathPoolResources *pool,
                         Wave band) {
    RenderJob job = frame->job;
    job.parameters.frame.features |= HOOK_REPLAY;
    graph_set_parameters(graph, &job.parameters, job.acceleration);
    graph->features |= HOOK_REPLAY;
    resources.listed = frame->resources.queues.indices;
    lesson_attach(&frame->lesson, &resources);
    trace_wave(graph, &job, &resources, pool, band);
    graph->features &= ~HOOK_REPLAY;
    graph_set_parameters(graph, &frame->job.parameters, job.acceleration);
}

/* Finds the value of one shift for each pixel. */
static void run_shift(Graph *graph, const Frame *frame, const PathPoolResources *pool, u32 kind, Resource values) {
    PassQueues queues = frame->resources.queues;
    IntegratorResources shifted = {.sums.lobes = values, .shift = shift_resources(frame, kind)};
    /* A surface that is found again a frame later sees what it saw, unless something has moved. */
    bool tests_visibility = kind >= SHIFT_FROM_PARTNER || frame->restir.gi_validation_ray || frame->scene_moves;
    FOR_EACH_BAND(band, frame) {
        pass_queues_empty(graph, queues);
        GRAPH_PASS(graph, shift_samples, over_band(frame, band), .wave = band,
                   .shift = read_shift(graph, &shifted.shift), .values = WRITE(values),
                   .shadows = append_shadow_rays(graph, queues.shadows),
                   .replayed = append_indices(graph, queues.indices), .tests_visibility = tests_visibility);
        if (tests_visibility) trace_shadow_rays(graph, queues.shadows, (Queue){}, shifted.sums);
        if (frame_uses(frame, FRAME_RESTIR_PT)) replay_paths(graph, frame, shifted, pool, band);
        end_band(graph, frame, band);
    }
}

void restir_indirect(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource from_history = graph_scratch(graph, frame->capacity * sizeof(uvec4)),
             to_history = graph_scratch(graph, from_history.size);
    Resource from_partners = graph_scratch(graph, from_history.size * neighbour_count(frame, false));
    PathPoolResources pool = path_pool_create(graph, &frame->job, band_capacity(frame));
    graph_span(graph, frame_uses(frame, FRAME_RESTIR_PT) ? "restir_pt_fused" : "restir_gi_fused");
    if (frame->has_reservoirs && frame->restir.temporal_reuse) {
        run_shift(graph, frame, &pool, SHIFT_FROM_HISTORY, from_history);
        run_shift(graph, frame, &pool, SHIFT_TO_HISTORY, to_history);
        GRAPH_PASS(graph, indirect_temporal, over_frame(frame), .reuse = read_reuse(graph, frame, false),
                   .history = READ(resources->indirect_reservoirs), .from_history = READ(from_history),
                   .to_history = READ(to_history), .candidates = write_candidates(graph, resources));
    }
    for (u32 turn = 0; turn < neighbour_count(frame, false); turn++)
        run_shift(graph, frame, &pool, SHIFT_FROM_PARTNER + turn, plane_of(frame, from_partners, turn));
    GRAPH_PASS(graph, indirect_spatial, over_frame(frame), .reuse = read_reuse(graph, frame, false),
               .candidates = {READ(resources->candidate_reservoirs), READ(resources->candidate_values)},
               .from_partners = READ(from_partners), .history = WRITE(resources->indirect_reservoirs),
               .lobes = WRITE(resources->sums.lobes));
}
