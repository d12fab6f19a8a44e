#include "render/film.h"

#include "render/back_ends.h"

#include "kernel/film/accumulate.h"

enum {
    WAVE_SAMPLES = 16, /* of each of a wave's pixels, at most; they share what they fetch */
    /* Recorded vertices take much memory, so a wave that trains is smaller than the budget. */
    TRAINING_WAVE_DIVISOR = 4,
};

/* Below this displayed luminance, an error no longer counts as relative. */
static constexpr f32 DARK_LUMINANCE = 0.01f;

static size_t sum_bytes(const Film *film) { return (size_t)film->width * film->height * sizeof(vec4); }
static Resource sum_of(const Film *film, FilmSum sum) { return graph_import(film->sums[sum]); }

bool film_start(Film *film, Device *device, u32 width, u32 height, bool layers, u32 first_sample, Error *error) {
    if (width != film->width || height != film->height) graph_free(&film->graph, device);
    film->width = width;
    film->height = height;
    film->layers = layers;
    film->first_sample = first_sample;
    film->sample_count = film->plan.made_from = film->reserved_paths = 0;
    film->adapts = false;
    film->graph.keeps_memory = true;
    guiding_start(&film->guiding, (size_t)width * height);
    bool ok = true;
    for (FilmSum sum = 0; ok && sum < SUM_COUNT; sum++)
        ok = buffer_zero(device, &film->sums[sum], layers || sum <= SUM_MOMENTS ? sum_bytes(film) : 0, error);
    if (!ok) film_free(film, device);
    return ok;
}

static RenderJob job_for(const Film *film, RenderJob job) {
    FrameData *frame = &job.parameters.frame;
    frame->width = film->width;
    frame->height = film->height;
    if (film->layers && view_source(job.debug_view) == SOURCE_PATH) frame->flags |= FRAME_SPLITS_LOBES;
    if (has_flag(frame->features, HOOK_BACKDROP)) frame->flags |= FRAME_HIDES_BACKGROUND;
    return job;
}

/* One wave of a film. */
typedef struct {
    const Film *film;
    const RenderJob *job;
    Wave wave;
    bool builds_guiding, guides, trains;
    bool accumulates; /* else only the guiding field needs these samples */
    u32 first_entry;  /* of the plan, if the wave has a list */
} WaveRun;

static IntegratorResources wave_resources(Graph *graph, const WaveRun *run) {
    size_t count = wave_sample_count(run->job, run->wave);
    size_t split = has_flag(run->job->parameters.frame.flags, FRAME_SPLITS_LOBES) ? count : 0;
    IntegratorResources resources = {.guiding_cells = graph_import(run->film->guiding.cells),
                                     .guiding_cdfs = graph_import(run->film->guiding.cdfs),
                                     .guides = run->guides};
    resources.camera_hits = graph_scratch(graph, count * sizeof(Hit));
    resources.sums.totals = graph_scratch(graph, count * sizeof(vec4));
    resources.sums.lobes = graph_scratch(graph, split * sizeof(uvec4));
    resources.sums.emission = graph_scratch(graph, split * sizeof(uvec2));
    resources.guiding_records =
        graph_scratch(graph, run->trains ? count * RECORDED_VERTEX_LIMIT * sizeof(RecordedVertex) : 0);
    create_extra_resources(graph, run->job, &resources, run->wave);
    return resources;
}

static void accumulate_level(Graph *graph, const WaveRun *run, const IntegratorResources *resources, WaveLevel level,
                             Grid pixels) {
    const Film *film = run->film;
    accumulate_extras(graph, run->job, &film->extras, resources, run->wave, level, pixels);
    GRAPH_PASS(graph, accumulate_samples, pixels, .wave = run->wave, .level = level,
               .camera_hits = READ(resources->camera_hits), .totals = READ(resources->sums.totals),
               .lobes = READ(resources->sums.lobes), .emitted = READ(resources->sums.emission),
               .beauty = WRITE(sum_of(film, SUM_BEAUTY)), .moments = WRITE(sum_of(film, SUM_MOMENTS)),
               .diffuse = WRITE(sum_of(film, SUM_DIFFUSE)), .specular = WRITE(sum_of(film, SUM_SPECULAR)),
               .emission = WRITE(sum_of(film, SUM_EMISSION)));
    if (!film->layers) return;
    GRAPH_PASS(graph, accumulate_layers, pixels, .wave = run->wave, .level = level,
               .camera_hits = READ(resources->first_hits), .albedo = WRITE(sum_of(film, SUM_ALBEDO)),
               .normal = WRITE(sum_of(film, SUM_NORMAL)), .position = WRITE(sum_of(film, SUM_POSITION)),
               .depth = WRITE(sum_of(film, SUM_DEPTH)), .motion = WRITE(sum_of(film, SUM_MOTION)));
}

static void accumulate_wave(Graph *graph, const WaveRun *run, const IntegratorResources *resources) {
    u32 count = wave_pixel_count(run->job, run->wave);
    graph_span(graph, "accumulate");
    if (!run->wave.listed.at) {
        accumulate_level(graph, run, resources, (WaveLevel){}, over_list(count));
        return;
    }
    const u32 *ends = run->film->plan.ends;
    for (u32 level = ADAPTIVE_LEVEL_COUNT, first = 0; level-- > 0;) {
        u32 end = clamp(ends[level], run->first_entry, run->first_entry + count) - run->first_entry;
        if (end > first)
            accumulate_level(graph, run, resources, (WaveLevel){first, level}, over_list((end - first) >> level));
        first = end;
    }
}

/* A still's wave, as its list of passes. */
static void wave_passes(Graph *graph, void *context) {
    const WaveRun *run = context;
    const RenderJob *job = run->job;
    u32 count = wave_sample_count(job, run->wave);
    IntegratorResources resources = wave_resources(graph, run);
    graph_set_parameters(graph, &job->parameters, job->acceleration);
    graph_span(graph, "path_trace");
    if (run->builds_guiding) guiding_build(graph, &run->film->guiding, 1);
    trace_camera_rays(graph, job, &resources, run->wave);
    if (run->wave.first_sample == CENTER_SAMPLE) {
        GRAPH_PASS(graph, find_materials, over_list(count), .wave = run->wave,
                   .camera_hits = READ(resources.camera_hits), .materials = WRITE(sum_of(run->film, SUM_MATERIAL)));
    } else if (view_source(job->debug_view) == SOURCE_PATH) {
        start_on_backdrop(graph, job, &resources, run->wave);
        PathPoolResources pool = path_pool_create(graph, job, count);
        trace_wave(graph, job, &resources, &pool, run->wave);
    } else {
        ViewSurfaces pass = {run->wave, READ(resources.camera_hits), WRITE(resources.sums.totals), job->debug_view,
                             job->occlusion};
        bool traces = job->debug_view == VIEW_AMBIENT_OCCLUSION || job->debug_view == VIEW_THICKNESS_ATTENUATION;
        graph_dispatch(graph, traces ? KERNEL_trace_view : KERNEL_view_surfaces, over_list(count), &pass, sizeof pass);
    }
    if (run->trains) guiding_tally(graph, &run->film->guiding, resources.guiding_records, resources.sums.totals, count);
    if (run->accumulates) accumulate_wave(graph, run, &resources);
    graph_submit(graph);
}

/* The paths that the reserved memory holds. */
static u32 wave_room(const Film *film, const RenderJob *job, bool trains) {
    u32 room = film->reserved_paths ? film->reserved_paths : device_path_budget(job->device);
    return room / (trains || job->parameters.frame.light_group_count ? TRAINING_WAVE_DIVISOR : 1);
}

static u32 wave_size(const Film *film, const RenderJob *job, bool trains) {
    return min(device_path_budget(job->device), wave_room(film, job, trains));
}

/* The samples of the whole picture that one wave holds, in whole blocks if there is a plan. It is 1 if no memory has
 * been reserved. */
static u32 samples_of_a_wave(const Film *film, const RenderJob *job) {
    u32 count = wave_size(film, job, false) / (film->width * film->height),
        unit = film->plan.made_from ? ADAPTIVE_BLOCK : 1;
    return film->reserved_paths ? clamp(count - count % unit, unit, (u32)WAVE_SAMPLES) : 1;
}

u32 film_full_waves(const Film *film, const RenderJob *job, u32 count) {
    u32 step = samples_of_a_wave(film, job);
    return max(count - count % step, step);
}

static bool run_wave(Film *film, WaveRun *run, Error *error) {
    bool ok = graph_run(&film->graph, run->job->device, run->job->compiled_features, wave_passes, run, error);
    run->builds_guiding = false;
    return ok;
}

bool film_reserve(Film *film, RenderJob job, u32 sample_count, Error *error) {
    /* A wave's last rounds leave a GPU idle for about as long as it takes to allocate memory for so many paths. */
    constexpr double PATHS_FOR_A_WAVE = 1 << 20;
    u32 most = device_largest_path_budget(job.device);
    if (!most) return true;
    double pixels = (double)film->width * film->height, paths = pixels * sample_count;
    double useful = fmin(fmin(paths, pixels * WAVE_SAMPLES), sqrt(paths * PATHS_FOR_A_WAVE));
    film->reserved_paths = (u32)fmin(fmax(useful, PATHS_FOR_A_WAVE / 4), most);
    job = job_for(film, job);
    u32 count = wave_room(film, &job, false);
    film->graph.extent = GRAPH_ALLOCATES;
    bool ok =
        run_wave(film, &(WaveRun){film, &job, {.sample_count = 1, .listed_count = count}, .accumulates = true}, error);
    film->graph.extent = GRAPH_RUNS;
    return ok;
}

/* Runs `run.wave`'s samples of every pixel, in bands of rows. */
static bool run_bands(Film *film, WaveRun run, Error *error) {
    for (Wave *wave = &run.wave; wave->first_row < film->height; wave->first_row += wave->row_count) {
        u32 rows = wave_size(film, run.job, run.trains) / (film->width * wave->sample_count);
        wave->row_count =
            min(rows > STRIP_HEIGHT ? rows - rows % STRIP_HEIGHT : max(rows, 1u), film->height - wave->first_row);
        if (!run_wave(film, &run, error)) return false;
    }
    return true;
}

/* In place of `run.wave`'s samples, which are whole blocks, runs those that the plan gives each pixel. */
static bool run_plan(Film *film, WaveRun run, Error *error) {
    const u32 *entries = buffer_address(film->plan.entries), count = film->plan.ends[0];
    const u32 longest_pixel = 1u << (ADAPTIVE_LEVEL_COUNT - 1);
    Wave *wave = &run.wave;
    wave->sample_count /= ADAPTIVE_BLOCK;
    for (; run.first_entry < count; run.first_entry += wave->listed_count) {
        u32 most = max(wave_size(film, run.job, run.trains) / wave->sample_count, longest_pixel);
        wave->listed.at = entries + run.first_entry;
        wave->listed_count = min(most - most % longest_pixel, count - run.first_entry);
        if (!run_wave(film, &run, error)) return false;
    }
    return true;
}

static bool needs_generation(const Film *film, u32 sample_limit, u32 generation) {
    return sample_limit && generation != NONE && generation < (uint64_t)film->first_sample + sample_limit;
}

/* Runs as many of the samples from `first` as go together, and leaves their number in `count`. The guiding field must
 * have been trained on all that they need. */
static bool run_samples(Film *film, const RenderJob *job, u32 sample_limit, u32 first, u32 *count, bool accumulates,
                        Error *error) {
    GuidingState *guiding = &film->guiding;
    u32 generation = sample_limit ? guiding_generation(guiding, first) : 0,
        next = guiding_next_generation(guiding, first);
    bool trains = needs_generation(film, sample_limit, next);
    *count = min(min(*count, film_full_waves(film, job, WAVE_SAMPLES)), next == NONE ? NONE : next - first);
    bool adapts = accumulates && film->plan.made_from && first % ADAPTIVE_BLOCK == 0 && *count >= ADAPTIVE_BLOCK;
    *count =
        adapts ? *count - *count % ADAPTIVE_BLOCK : min(*count, max(wave_size(film, job, trains) / film->width, 1u));
    WaveRun run = {film,
                   job,
                   {.first_sample = first, .sample_count = *count},
                   generation > guiding->built,
                   generation > 0,
                   trains,
                   .accumulates = accumulates};
    if (!(adapts ? run_plan : run_bands)(film, run, error)) return false;
    guiding->built = max(guiding->built, generation);
    if (trains) guiding->trained += *count;
    return true;
}

/* Trains on the samples before `sample` that the field needs and lacks: a film may begin anywhere, and its limit may
 * rise. */
static bool catch_up(Film *film, const RenderJob *job, u32 sample_limit, u32 sample, Error *error) {
    GuidingState *guiding = &film->guiding;
    if (!sample_limit) return true;
    u32 end = needs_generation(film, sample_limit, guiding_next_generation(guiding, sample))
                  ? sample
                  : guiding_generation(guiding, sample);
    while (guiding->trained < end)
        if (!run_samples(film, job, sample_limit, guiding->trained, &(u32){end - guiding->trained}, false, error))
            return false;
    return true;
}

static Moments moments_of(const Film *film, f32 exposure_scale) {
    return (Moments){sum_of(film, SUM_MOMENTS), film->width, film->height, DARK_LUMINANCE / exposure_scale};
}

/* The film's count of samples at which the next plan is due: at each doubling, and where a block starts. */
static u32 next_plan(const Film *film) {
    u32 count = max(2 * film->plan.made_from, (u32)ADAPTIVE_START);
    return film->adapts ? __builtin_align_up(film->first_sample + count, ADAPTIVE_BLOCK) - film->first_sample : NONE;
}

static bool make_plan(Film *film, const RenderJob *job, Error *error) {
    bool ok = adaptive_plan(&film->plan, &film->graph, job, moments_of(film, job->display.exposure_scale), error);
    film->plan.made_from = ok ? film->sample_count : 0;
    return ok;
}

u32 film_whole_count(const Film *film, u32 count) {
    u32 first = film->first_sample + film->sample_count;
    return count && (film->plan.made_from || film->sample_count + count > next_plan(film))
               ? __builtin_align_up(first + count, ADAPTIVE_BLOCK) - first
               : count;
}

bool film_noise(Film *film, Device *device, f32 exposure_scale, f32 *noise, Error *error) {
    return adaptive_noise(&film->graph, device, moments_of(film, exposure_scale), noise, error);
}

bool film_add(Film *film, RenderJob job, u32 count, u32 sample_limit, Error *error) {
    job = job_for(film, job);
    if (!film->sample_count && !film_extras_start(&film->extras, &job, error)) return false;
    if (needs_generation(film, sample_limit, film->guiding.first_generation) &&
        !guiding_reserve(&film->guiding, job.device, error))
        return false;
    if (film->layers && count && !film->sample_count &&
        !run_bands(film,
                   (WaveRun){.film = film, .job = &job, .wave = {.first_sample = CENTER_SAMPLE, .sample_count = 1}},
                   error))
        return false;
    while (count) {
        if (film->sample_count >= next_plan(film) && !make_plan(film, &job, error)) return false;
        u32 first = film->first_sample + film->sample_count, samples = min(count, next_plan(film) - film->sample_count);
        if (!catch_up(film, &job, sample_limit, first, error) ||
            !run_samples(film, &job, sample_limit, first, &samples, true, error))
            return false;
        film->sample_count += samples;
        count -= samples;
    }
    return true;
}

void film_precompile(RenderJob job, u32 sample_limit) {
    Film film = {.width = 1, .height = 1, .graph = {.extent = GRAPH_COMPILES}};
    job = job_for(&film, job);
    bool guides = sample_limit > 1;
    run_bands(&film, (WaveRun){&film, &job, {.sample_count = 1}, guides, guides, guides, .accumulates = true},
              &(Error){});
}

static void show_passes(Graph *graph, void *context) {
    const WaveRun *run = context;
    const Film *film = run->film;
    graph_set_parameters(graph, &run->job->parameters, run->job->acceleration);
    graph_span(graph, "copy");
    if (film->extras.backdrop.buffer) {
        GRAPH_PASS(graph, show_backdrop, over_pixels(film->width, film->height),
                   .beauty = READ(sum_of(film, SUM_BEAUTY)), .sums = READ(graph_import(film->extras.backdrop)),
                   .shown = display_output(graph, run->job, film->width, film->height),
                   .sample_count = film->sample_count);
        return;
    }
    GRAPH_PASS(graph, show_still, over_pixels(film->width, film->height), .beauty = READ(sum_of(film, SUM_BEAUTY)),
               .shown = display_output(graph, run->job, film->width, film->height), .sample_count = film->sample_count,
               .is_occlusion = run->job->debug_view == VIEW_AMBIENT_OCCLUSION,
               .occlusion_intensity = run->job->occlusion_intensity);
}

bool film_show(Film *film, RenderJob job, Error *error) {
    job = job_for(film, job);
    return graph_run(&film->graph, job.device, job.compiled_features, show_passes,
                     &(WaveRun){.film = film, .job = &job}, error);
}

typedef struct {
    WaveRun wave_run;
    ProbeResult *result;
} ProbeRun;

static void probe_passes(Graph *graph, void *context) {
    const ProbeRun *probe = context;
    const WaveRun *run = &probe->wave_run;
    IntegratorResources resources = wave_resources(graph, run);
    Resource result = graph_scratch(graph, sizeof(ProbeResult));
    graph_set_parameters(graph, &run->job->parameters, run->job->acceleration);
    trace_camera_rays(graph, run->job, &resources, run->wave);
    GRAPH_PASS(graph, probe_surface, over_list(1), .wave = run->wave, .camera_hits = READ(resources.camera_hits),
               .results = WRITE(result));
    graph_download(graph, result, probe->result);
}

bool film_probe(Film *film, RenderJob job, ProbeResult *result, Error *error) {
    job = job_for(film, job);
    ProbeRun run = {
        {.film = film, .job = &job, .wave = {.row_count = 1, .first_sample = CENTER_SAMPLE, .sample_count = 1}},
        result};
    return graph_run(&film->graph, job.device, job.compiled_features, probe_passes, &run, error);
}

bool film_read(const Film *film, Device *device, FilmSum sum, Image *image, Error *error) {
    if (!image_create(image, film->width, film->height, PIXEL_RGBA32F, error)) return false;
    if (!device_read(device, film->sums[sum].buffer, 0, image->pixels, sum_bytes(film), error)) {
        image_free(image);
        return false;
    }
    vec4 *pixels = image->pixels;
    f32 samples = sum == SUM_MATERIAL ? 1.0f : (f32)max(film->sample_count, 1u);
    for (size_t i = 0; i < (size_t)film->width * film->height; i++) {
        pixels[i] /= samples;
        if (sum != SUM_BEAUTY) pixels[i].w = 1;
    }
    return true;
}

size_t film_bytes(const Film *film) {
    return buffers_size(film->sums, SUM_COUNT) + buffer_size(film->extras.backdrop) +
           buffer_size(film->extras.light_groups) + guiding_bytes(&film->guiding) + buffer_size(film->plan.entries);
}

void film_free(Film *film, Device *device) {
    buffers_free(device, film->sums, SUM_COUNT);
    film_extras_free(&film->extras, device);
    guiding_free(&film->guiding, device);
    buffer_free(device, &film->plan.entries);
    graph_free(&film->graph, device);
    *film = (Film){};
}
