#include "bench/analyze.h"

#include "base/json/values.h"
#include "bench/quality.h"
#include "bench/recording.h"
#include "bench/series.h"
#include "image/compare.h"

enum { DEFAULT_GATE_FRAMES = 32 };

typedef struct {
    const AnalysisRequest *request;
    Recording run, references;
    size_t gate_end, end; /* past the last capture that the gates see, and the last that is judged at all */
    u32 width, height;    /* of the first capture, before the crop */
    ImageNotes space;     /* of that capture: linear pictures are compared in its primaries */
    Image final_hits;
    Variation variation;
    bool moved;         /* within the gates' captures */
    json_t *last_frame; /* edge width and energy of the last of those; NULL with no reference */
    ErrorSeries series;
    Plane previous_error; /* of the series' last frame */
} Analysis;

/* Reads a picture of the run's size, as it is stored or as finite linear light, and crops it. */
static bool load(Analysis *analysis, const char *path, bool linear, Image *image, Error *error) {
    Image stored;
    *image = (Image){};
    ImageNotes notes = {};
    bool is_read = image_read_noting(path, NULL, linear ? &stored : image, &notes, error);
    warnings_free(&notes.omissions);
    if (!is_read) return false;
    if (!analysis->width) analysis->space = notes;
    if (linear) {
        bool converted = image_to_float(&stored, true, image, error);
        image_free(&stored);
        if (!converted) return false;
        if (analysis->space.converted) image_transform_colors(image, analysis->space.to_stored);
        image_clear_non_finite(image);
    }
    if (!analysis->width) {
        analysis->width = image->width;
        analysis->height = image->height;
    }
    if (image->width != analysis->width || image->height != analysis->height)
        return FAIL(error, ERROR_FORMAT, "%s is %ux%u, but the run's pictures are %ux%u: their sizes must match.", path,
                    image->width, image->height, analysis->width, analysis->height);
    return !analysis->request->crop || image_crop(image, analysis->request->crop, error);
}

static bool load_capture(Analysis *analysis, const Recording *recording, const Capture *capture, bool linear,
                         Image *image, Error *error) {
    RunPath path = capture_path(recording, capture, linear ? BEAUTY_HDR_FILE : BEAUTY_LDR_FILE);
    return load(analysis, path.text, linear, image, error);
}

/* Hits are at the render size, which may be smaller than the picture's, so the crop is scaled to them. */
static bool load_hits(const Analysis *analysis, RunPath path, Image *hits, Error *error) {
    if (!image_read(path.text, NULL, hits, error)) return false;
    if (hits->format != PIXEL_RGBA32F) return FAIL(error, ERROR_FORMAT, "%s is not a floating-point image.", path.text);
    const uint32_t *crop = analysis->request->crop;
    uint32_t scaled[4];
    for (int i = 0; crop && i < 4; i++)
        scaled[i] = max(i % 2 ? crop[i] * hits->height / analysis->height : crop[i] * hits->width / analysis->width,
                        u32(i >= 2));
    return !crop || image_crop(hits, scaled, error);
}

static bool add_variation(Analysis *analysis, const Capture *capture, const Plane *frame, Error *error) {
    Image own = {}, *hits = capture->has_hits ? &own : analysis->run.has_final_hits ? &analysis->final_hits : NULL;
    RunPath path = capture->has_hits ? capture_path(&analysis->run, capture, HITS_FILE)
                                     : run_path(analysis->run.folder, "final_" HITS_FILE);
    analysis->moved |= capture->moving;
    bool ok = (!hits || hits->pixels || load_hits(analysis, path, hits, error)) &&
              variation_add(&analysis->variation, frame, hits, error);
    image_free(&own);
    return ok;
}

static bool analyze_last_frame(Analysis *analysis, const Image *image, const Plane *frame, const char *reference_path,
                               Error *error) {
    Image reference;
    Plane truth = {};
    Statistics widths;
    Comparison comparison;
    bool ok = load(analysis, reference_path, true, &reference, error) &&
              plane_of_luminance(&reference, &truth, error) && measure_edge_widths(frame, &truth, &widths, error) &&
              image_compare(image, &reference, &comparison, NULL, error);
    if (ok)
        analysis->last_frame = json_checked(
            json_pack("{s:{s:b, s:I, s:o, s:o, s:b}, s:{s:o, s:o, s:o}}", "edgeWidth", "evaluated", true, "edges",
                      (json_int_t)widths.count, "median", json_figure(widths.median), "p95", json_figure(widths.p95),
                      "passed", widths.count >= FEWEST_EDGES && widths.p95 <= EDGE_WIDTH_P95_LIMIT, "lastFrame", "flip",
                      json_figure(comparison.flip), "relMse", json_figure(comparison.rel_mse), "meanRatio",
                      json_figure(comparison.mean_ratio)),
            error);
    image_free(&reference);
    plane_free(&truth);
    return ok && analysis->last_frame;
}

static bool is_change(const Analysis *analysis, u32 frame) {
    const json_t *changes = json_object_get(analysis->run.summary, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++)
        if (json_number_or(json_array_get(changes, i), "frame", -1) == frame) return true;
    return false;
}

static bool compare_displays(Analysis *analysis, const Capture *capture, const Capture *truth, Comparison *comparison,
                             Error *error) {
    Image image, reference = {};
    bool ok = load_capture(analysis, &analysis->run, capture, false, &image, error) &&
              load_capture(analysis, &analysis->references, truth, false, &reference, error) &&
              image_compare(&image, &reference, comparison, NULL, error);
    image_free(&image);
    image_free(&reference);
    return ok;
}

/* Takes over `frame`. */
static bool add_to_series(Analysis *analysis, const Capture *capture, const Capture *truth, const Image *image,
                          Plane *frame, Error *error) {
    Image reference;
    Plane luminance = {};
    Comparison linear, display;
    bool ok = load_capture(analysis, &analysis->references, truth, true, &reference, error) &&
              plane_of_luminance(&reference, &luminance, error) &&
              image_compare(image, &reference, &linear, NULL, error) &&
              compare_displays(analysis, capture, truth, &display, error);
    if (ok) {
        ErrorSeries *series = &analysis->series;
        plane_to_error(frame, &luminance);
        bool follows = series->count && series->at[series->count - 1].frame + 1 == capture->frame &&
                       !is_change(analysis, capture->frame);
        ok = ARRAY_PUSH(series, error,
                        (FrameError){capture->frame, capture->moving, linear.flip, display.flip, linear.rel_mse,
                                     linear.mean_ratio,
                                     follows ? measure_flicker(frame, &analysis->previous_error) : NAN});
        plane_free(&analysis->previous_error);
        analysis->previous_error = *frame;
        *frame = (Plane){};
    }
    image_free(&reference);
    plane_free(&luminance);
    return ok;
}

static bool analyze_capture(Analysis *analysis, size_t index, Error *error) {
    const Capture *capture = &analysis->run.captures.at[index],
                  *truth = recording_find(&analysis->references, capture->frame);
    if (index >= analysis->gate_end && !truth) return true;
    RunPath truth_path = truth ? capture_path(&analysis->references, truth, BEAUTY_HDR_FILE) : (RunPath){};
    const char *reference_path = analysis->request->reference_hdr ? analysis->request->reference_hdr : truth_path.text;
    Image image;
    Plane frame = {};
    bool ok = load_capture(analysis, &analysis->run, capture, true, &image, error) &&
              plane_of_luminance(&image, &frame, error) &&
              (index >= analysis->gate_end || add_variation(analysis, capture, &frame, error)) &&
              (index + 1 != analysis->gate_end || !*reference_path ||
               analyze_last_frame(analysis, &image, &frame, reference_path, error)) &&
              (!truth || add_to_series(analysis, capture, truth, &image, &frame, error));
    image_free(&image);
    plane_free(&frame);
    return ok;
}

static bool analyze_captures(Analysis *analysis, Error *error) {
    const AnalysisRequest *request = analysis->request;
    size_t available = analysis->run.captures.count, start = request->start,
           wanted = request->count ? request->count : DEFAULT_GATE_FRAMES;
    if (!available)
        return FAIL(error, ERROR_FILE, "%s has no captured frames: run bench with --capture-every 1.", request->folder);
    if (start + max(request->count, 1u) > available)
        return FAIL(error, ERROR_FILE, "%s has %zu captured frames, too few for --start %zu --count %u.",
                    request->folder, available, start, max(request->count, 1u));
    analysis->gate_end = start + wanted < available ? start + wanted : available;
    analysis->end = request->count ? analysis->gate_end : available;
    for (size_t i = start; i < analysis->end; i++) {
        if (!analyze_capture(analysis, i, error)) return false;
        if (request->progress &&
            !request->progress(request->context, (double)(i + 1 - start) / (double)(analysis->end - start)))
            return FAIL(error, ERROR_CANCELLED, "The analysis was cancelled.");
    }
    return !request->references || analysis->series.count ||
           FAIL(error, ERROR_FILE, "%s has a reference for none of the frames that %s captured.", request->references,
                request->folder);
}

static json_t *make_verdict(Analysis *analysis) {
    u32 frames = analysis->variation.frames;
    Statistics variation = variation_finish(&analysis->variation);
    bool finite = json_flag_or(json_object_get(analysis->run.summary, "artifactQualityGate"), "allFinite", false);
    bool steady = variation.median <= VARIATION_MEDIAN_LIMIT && variation.p95 <= VARIATION_P95_LIMIT;
    bool sharp = json_flag_or(json_object_get(analysis->last_frame, "edgeWidth"), "passed", false);
    bool passed = finite && (frames > 1 ? steady : sharp) && (sharp || !analysis->last_frame);
    json_t *verdict =
        json_pack("{s:i, s:b, s:I, s:I, s:b, s:{s:b, s:b, s:I, s:o, s:o, s:b}, s:{s:b}}", "schemaVersion", 1, "passed",
                  passed, "start", (json_int_t)analysis->request->start, "count", (json_int_t)frames, "allFinite",
                  finite, "temporalCv", "evaluated", frames > 1, "stillCamera", !analysis->moved, "pixels",
                  (json_int_t)variation.count, "median", json_figure(variation.median), "p95",
                  json_figure(variation.p95), "passed", steady, "edgeWidth", "evaluated", false);
    if (analysis->last_frame) verdict = json_merged(verdict, json_incref(analysis->last_frame));
    if (!analysis->series.count) return verdict;
    return json_merged(verdict, series_summarize(&analysis->series, json_object_get(analysis->run.summary, "changes")));
}

json_t *bench_analyze(const AnalysisRequest *request, Error *error) {
    Analysis analysis = {.request = request};
    bool ok = recording_read(&analysis.run, request->folder, error) &&
              (!request->references || recording_read(&analysis.references, request->references, error)) &&
              analyze_captures(&analysis, error);
    json_t *verdict = ok ? json_checked(make_verdict(&analysis), error) : NULL;
    recording_free(&analysis.run);
    recording_free(&analysis.references);
    image_free(&analysis.final_hits);
    variation_free(&analysis.variation);
    json_decref(analysis.last_frame);
    ARRAY_FREE(&analysis.series);
    plane_free(&analysis.previous_error);
    return verdict;
}
