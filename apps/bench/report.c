#include "bench/report.h"

#include "base/json/values.h"
#include "bench/html.h"
#include "bench/recording.h"

#include <string.h>

enum { CROP_SIZE = 128, CROP_COUNT = 3 };

typedef struct {
    FILE *page;
    size_t count;
    Recording *runs; /* each summary also holds its run's analysis, under "analysis" */
    Curve *curves;   /* one for each run */
} Report;

static const char page_head[] =
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Lookdev benchmark</title>\n<style>"
    "body{font:14px/1.4 system-ui,sans-serif;max-width:1100px;margin:2em auto;padding:0 1em;color:#222;background:#fff}"
    "h2{font-size:16px;margin:2em 0 .5em}table{border-collapse:collapse}svg text{font-size:11px;fill:#555}"
    "td,th{padding:3px 10px;text-align:left;border-bottom:1px solid #eee;font-variant-numeric:tabular-nums}"
    "td,th{word-break:break-word}td:first-child{white-space:nowrap}"
    ".bar{display:inline-block;height:10px;margin-right:6px}.whole{height:192px}"
    ".crop{height:192px;image-rendering:pixelated}</style>\n<h1>Lookdev benchmark</h1>\n";

/* Follows a dotted path of keys. */
static json_t *find(json_t *value, const char *path) {
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        value = json_object_getn(value, path, length);
    }
    return value;
}

static bool read_run(Recording *run, const char *folder, Error *error) {
    RunPath path = run_path(folder, ANALYSIS_FILE);
    if (!recording_read(run, folder, error)) return false;
    if (!file_exists(path.text)) return true;
    json_t *analysis = json_read_file(path.text, NULL, error);
    if (!analysis) return false;
    run->summary = json_with(run->summary, "analysis", analysis);
    return json_checked(run->summary, error);
}

static void write_name(const Report *report, size_t run) {
    fprintf(report->page, "<th style=\"color:%s\">", html_color(run));
    html_text(report->page, report->runs[run].folder);
}

static void start_table(const Report *report, const char *title) {
    fprintf(report->page, "<h2>%s</h2><table><tr><th>", title);
    for (size_t run = 0; run < report->count; run++) write_name(report, run);
}

static void write_value(FILE *page, const json_t *value) {
    if (json_is_array(value)) {
        double least = json_number_value(json_array_get(value, 0)), most = json_number_value(json_array_get(value, 1));
        fprintf(page, least == most ? "%g" : "%g to %g", least, most);
    }
    if (json_is_number(value)) fprintf(page, "%.4g", json_number_value(value));
    if (json_is_boolean(value)) fputs(json_is_true(value) ? "yes" : "no", page);
    html_text(page, json_string_value(value));
}

static void write_overview(const Report *report) {
    static const char *const rows[][2] = {
        {"Device", "device"},
        {"Tracer", "tracer"},
        {"Scene", "scene"},
        {"Mode", "used.mode"},
        {"Denoiser", "used.denoiser"},
        {"Render width", "used.renderWidth"},
        {"Render height", "used.renderHeight"},
        {"Samples a pixel", "used.samplesPerPixel"},
        {"Bounces", "used.bounces"},
        {"Frame, median ms", "metrics.gpu_pipeline_ms.median"},
        {"Frame, p95 ms", "metrics.gpu_pipeline_ms.p95"},
        {"Host, p95 ms", "metrics.cpu_frame_ms.p95"},
        {"Million rays a second", "metrics.mrays_per_second.median"},
        {"Frame and history MiB", "metrics.frame_history_mib.max"},
        {"Within the performance thresholds", "performanceGate.thresholdsMet"},
        {"The camera stood still", "analysis.temporalCv.stillCamera"},
        {"Temporal variation, median", "analysis.temporalCv.median"},
        {"Temporal variation, p95", "analysis.temporalCv.p95"},
        {"Edge width, p95", "analysis.edgeWidth.p95"},
        {"HDR-FLIP", "analysis.all.flip"},
        {"Relative MSE", "analysis.all.relMse"},
        {"Energy over the reference's", "analysis.all.meanRatio"},
        {"Flicker in motion", "analysis.moving.flicker"},
    };
    start_table(report, "Runs");
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        bool any = false;
        for (size_t run = 0; run < report->count; run++) any |= find(report->runs[run].summary, rows[row][1]) != NULL;
        if (any) fprintf(report->page, "\n<tr><td>%s", rows[row][0]);
        for (size_t run = 0; any && run < report->count; run++) {
            fputs("<td>", report->page);
            write_value(report->page, find(report->runs[run].summary, rows[row][1]));
        }
    }
    fputs("</table>\n", report->page);
}

static bool add_point(Curve *curve, double x, double y, Error *error) {
    return !(x >= 0.0 && x < 1e9 && y >= 0.0 && y < 1e30) || ARRAY_PUSH(curve, error, vec2(f32(x), f32(y)));
}

/* The start of a line's cell, or NULL if the line has fewer. */
static const char *find_cell(const char *line, size_t column) {
    for (; column > 0; column--, line++) {
        line += strcspn(line, ",\n");
        if (*line != ',') return NULL;
    }
    return line;
}

static bool read_frame_times(const Recording *run, Curve *curve, Error *error) {
    RunPath path = run_path(run->folder, FRAMES_FILE);
    Bytes bytes;
    if (!file_read(path.text, NULL, IMAGE_FILE_LIMIT, &bytes, error)) return false;
    const char *text = (const char *)bytes.at, *name = strstr(text, "gpu_pipeline_ms");
    size_t column = 0;
    for (const char *letter = text; name && letter < name; letter++) column += *letter == ',';
    bool ok = true;
    for (const char *line = strchr(text, '\n'); ok && name && line; line = strchr(line + 1, '\n')) {
        const char *cell = find_cell(line + 1, column), *phase = find_cell(line + 1, 2);
        if (cell && phase && *phase == 'm' && *cell >= '0')
            ok = add_point(curve, strtod(line + 1, NULL), strtod(cell, NULL), error);
    }
    free(bytes.at);
    return ok;
}

static bool read_errors(const Recording *run, const char *key, Curve *curve, Error *error) {
    const json_t *frames = find(run->summary, "analysis.perFrame");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i), *value = json_object_get(frame, key);
        if (json_is_number(value) &&
            !add_point(curve, json_number_or(frame, "frame", 0), json_number_value(value), error))
            return false;
    }
    return true;
}

static bool write_plots(const Report *report, Error *error) {
    static const char *const plots[][2] = {
        {"Frame time in milliseconds, by frame", NULL},
        {"HDR-FLIP against the references", "flip"},
        {"Relative MSE", "relMse"},
        {"Energy over the reference's", "meanRatio"},
        {"Flicker", "flicker"},
    };
    for (size_t plot = 0; plot < COUNT_OF(plots); plot++) {
        for (size_t run = 0; run < report->count; run++) {
            Curve *curve = &report->curves[run];
            curve->count = 0;
            if (!(plots[plot][1] ? read_errors(&report->runs[run], plots[plot][1], curve, error)
                                 : read_frame_times(&report->runs[run], curve, error)))
                return false;
        }
        html_plot(report->page, plots[plot][0], report->curves, report->count);
    }
    return true;
}

static const json_t *median_of(const Report *report, size_t run, const char *metric) {
    return json_object_get(json_object_get(json_object_get(report->runs[run].summary, "metrics"), metric), "median");
}

static bool has_run(const Report *report, size_t run, const char *metric) {
    return json_number_or(json_object_get(json_object_get(report->runs[run].summary, "metrics"), metric), "max", 0) > 0;
}

static void write_pass(const Report *report, const char *metric, double longest) {
    fputs("\n<tr><td>", report->page);
    html_text(report->page, metric);
    for (size_t run = 0; run < report->count; run++) {
        const json_t *median = median_of(report, run, metric);
        fprintf(report->page, "<td><span class=\"bar\" style=\"width:%.0fpx;background:%s\"></span>",
                fmin(json_number_value(median) / longest, 1.0) * 160.0, html_color(run));
        write_value(report->page, median);
    }
}

static void write_passes(const Report *report) {
    start_table(report, "Time by pass, median milliseconds");
    double longest = 1e-9;
    for (size_t run = 0; run < report->count; run++)
        longest = fmax(longest, json_number_value(median_of(report, run, "gpu_pipeline_ms")));
    for (size_t run = 0; run < report->count; run++) {
        const char *metric;
        json_t *statistics, *metrics = json_object_get(report->runs[run].summary, "metrics");
        json_object_foreach(metrics, metric, statistics) {
            size_t first = 0;
            while (first <= run && !has_run(report, first, metric)) first++;
            if (first == run && strncmp(metric, "gpu_", strlen("gpu_")) == 0 && path_has_suffix(metric, "_ms"))
                write_pass(report, metric, longest);
        }
    }
    fputs("</table>\n", report->page);
}

/* Squares along the diagonal, at the same places in each run of one size. */
static bool write_crop(FILE *page, const Image *image, u32 index, Error *error) {
    u32 size = min(min(image->width, image->height), (u32)CROP_SIZE);
    uint32_t rectangle[4] = {(image->width - size) * (index + 1) / (CROP_COUNT + 1),
                             (image->height - size) * (CROP_COUNT - index) / (CROP_COUNT + 1), size, size};
    Image crop;
    fputs("<td>", page);
    bool ok = image_copy(image, &crop, error) && image_crop(&crop, rectangle, error) &&
              html_image(page, &crop, ".png", "crop", error);
    image_free(&crop);
    return ok;
}

static bool write_pictures(const Report *report, size_t run, Error *error) {
    RunPath path = run_path(report->runs[run].folder, FINAL_LDR_FILE);
    Image image, small = {};
    fputs("\n<tr>", report->page);
    write_name(report, run);
    fputs("<td>", report->page);
    bool ok = image_read(path.text, NULL, &image, error) &&
              image_make_texture(&image, (TextureOptions){.use = TEXTURE_SRGB, .size_limit = 640}, &small, error) &&
              html_image(report->page, &small, ".jpeg", "whole", error);
    for (u32 i = 0; ok && i < CROP_COUNT; i++) ok = write_crop(report->page, &image, i, error);
    image_free(&image);
    image_free(&small);
    return ok;
}

static bool write_page(const Report *report, Error *error) {
    fputs(page_head, report->page);
    write_overview(report);
    if (!write_plots(report, error)) return false;
    write_passes(report);
    fputs("<h2>The last frame, and crops of it</h2><table>", report->page);
    for (size_t run = 0; run < report->count; run++)
        if (!write_pictures(report, run, error)) return false;
    fputs("</table></html>\n", report->page);
    return true;
}

bool bench_write_report(const char *const *folders, size_t count, const char *path, Error *error) {
    if (!path_has_suffix(path, ".html"))
        return FAIL(error, ERROR_ARGUMENT, "Cannot write %s: the name must end in .html.", path);
    Report report = {.count = count};
    bool ok = ALLOCATE(report.runs, count, error) && ALLOCATE(report.curves, count, error);
    for (size_t run = 0; ok && run < count; run++) ok = read_run(&report.runs[run], folders[run], error);
    TextFile file;
    ok = ok && text_file_open(&file, error);
    if (ok) {
        report.page = file.stream;
        ok = text_file_save(&file, write_page(&report, error) ? path : NULL, error);
    }
    for (size_t run = 0; report.curves && run < count; run++) {
        recording_free(&report.runs[run]);
        ARRAY_FREE(&report.curves[run]);
    }
    free(report.runs);
    free(report.curves);
    return ok;
}
