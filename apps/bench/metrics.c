#include "bench/metrics.h"

#include "base/json/values.h"
#include "bench/files.h"
#include "bench/harness.h"

#include <string.h>

void metrics_free(Metrics *metrics) {
    for (size_t i = 0; i < metrics->columns.count; i++) free(metrics->columns.at[i].values);
    ARRAY_FREE(&metrics->columns);
}

static double *find_column(Metrics *metrics, const char *name) {
    for (size_t i = 0; i < metrics->columns.count; i++)
        if (strcmp(metrics->columns.at[i].name, name) == 0) return metrics->columns.at[i].values;
    Metric column = {};
    Error error;
    snprintf(column.name, sizeof column.name, "%s", name);
    if (!ALLOCATE(column.values, metrics->frame_count, &error) || !ARRAY_PUSH(&metrics->columns, &error, column)) {
        free(column.values);
        metrics->out_of_memory = true;
        return NULL;
    }
    for (u32 i = 0; i < metrics->frame_count; i++) column.values[i] = NAN;
    return column.values;
}

void metrics_add(Metrics *metrics, const char *name, u32 frame, double value) {
    double *values = find_column(metrics, name);
    if (values) values[frame] = isnan(values[frame]) ? value : values[frame] + value;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(const double *sorted, size_t count, double fraction) {
    if (!count) return NAN;
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    return below + 1 < count ? sorted[below] + (sorted[below + 1] - sorted[below]) * (place - (double)below)
                             : sorted[below];
}

Statistics statistics_of(double *values, size_t count) {
    size_t kept = 0;
    double sum = 0.0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i])) continue;
        sum += values[i];
        values[kept++] = values[i];
    }
    if (kept) qsort(values, kept, sizeof *values, compare_numbers);
    return (Statistics){kept,
                        kept ? sum / (double)kept : NAN,
                        percentile(values, kept, 0.0),
                        percentile(values, kept, 0.5),
                        percentile(values, kept, 0.95),
                        percentile(values, kept, 0.99),
                        percentile(values, kept, 1.0)};
}

json_t *json_figure(double value) {
    if (!isfinite(value)) return json_null();
    return value == trunc(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_float(f32(value));
}

json_t *metrics_summarize(const Metrics *metrics) {
    size_t count = metrics->frame_count - metrics->warmup;
    double *values;
    Error error;
    if (!ALLOCATE(values, count, &error)) return NULL;
    json_t *summary = json_object();
    for (size_t i = 0; i < metrics->columns.count; i++) {
        const Metric *column = &metrics->columns.at[i];
        memcpy(values, column->values + metrics->warmup, count * sizeof *values);
        Statistics s = statistics_of(values, count);
        summary =
            json_with(summary, column->name,
                      json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "count", (json_int_t)s.count, "mean",
                                json_figure(s.mean), "min", json_figure(s.least), "median", json_figure(s.median),
                                "p95", json_figure(s.p95), "p99", json_figure(s.p99), "max", json_figure(s.most)));
    }
    free(values);
    return summary;
}

bool metrics_write_csv(const Metrics *metrics, const char *path, Error *error) {
    TextFile csv;
    if (!text_file_open(&csv, error)) return false;
    fputs("frame_index,measured_frame,phase,fixed_delta_seconds", csv.stream);
    for (size_t i = 0; i < metrics->columns.count; i++) fprintf(csv.stream, ",%s", metrics->columns.at[i].name);
    for (u32 frame = 0; frame < metrics->frame_count; frame++) {
        bool measured = frame >= metrics->warmup;
        fprintf(csv.stream, "\n%u,%d,%s,%.9g", frame, measured ? (int)(frame - metrics->warmup) : -1,
                measured ? "measured" : "warmup", 1.0 / BENCH_FRAMES_A_SECOND);
        for (size_t i = 0; i < metrics->columns.count; i++) {
            double value = metrics->columns.at[i].values[frame];
            fprintf(csv.stream, isnan(value) ? "," : ",%.10g", value);
        }
    }
    fputc('\n', csv.stream);
    return text_file_save(&csv, path, error);
}
