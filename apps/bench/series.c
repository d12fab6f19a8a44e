#include "bench/series.h"

#include "base/json/values.h"

#include <string.h>

enum { RECOVERY_FRAMES = 8 };
static const double recovered_within = 1.1;

static const struct {
    const char *key;
    size_t offset;
} figures[] = {
    {"flip", offsetof(FrameError, flip)},       {"displayFlip", offsetof(FrameError, display_flip)},
    {"relMse", offsetof(FrameError, rel_mse)},  {"meanRatio", offsetof(FrameError, mean_ratio)},
    {"flicker", offsetof(FrameError, flicker)},
};

static double figure_of(const FrameError *frame, size_t figure) {
    return *(const double *)((const char *)frame + figures[figure].offset);
}

static json_t *means_of(const ErrorSeries *series, bool with_moving, bool with_still) {
    json_t *means = json_object();
    for (size_t figure = 0; figure < COUNT_OF(figures); figure++) {
        double sum = 0.0, count = 0.0;
        for (const FrameError *frame = series->at; frame < series->at + series->count; frame++) {
            if (!(frame->moving ? with_moving : with_still) || isnan(figure_of(frame, figure))) continue;
            sum += figure_of(frame, figure);
            count++;
        }
        if (figure == 0) means = json_with(means, "frames", json_figure(count));
        means = json_with(means, figures[figure].key, json_figure(count > 0.0 ? sum / count : NAN));
    }
    return means;
}

static double change_frame(const json_t *changes, size_t index) {
    return json_number_or(json_array_get(changes, index), "frame", INFINITY);
}
static bool is_cut(const json_t *changes, size_t index) {
    return strcmp(json_text_or(json_array_get(changes, index), "kind", ""), "cut") == 0;
}

static double flip_after_change(const ErrorSeries *series, const json_t *changes, size_t index) {
    for (size_t i = 0; i < series->count; i++)
        if (series->at[i].frame == change_frame(changes, index) + RECOVERY_FRAMES) return series->at[i].flip;
    return NAN;
}

/* The settled error is that of the last capture before the next change. The picture has recovered once its error stays
 * near that. */
static json_t *with_recovery(json_t *list, const ErrorSeries *series, const json_t *changes, size_t index) {
    double start = change_frame(changes, index);
    size_t next = index, cut = index + 1, first = 0;
    while (change_frame(changes, next) <= start) next++;
    while (cut < json_array_size(changes) && !is_cut(changes, cut)) cut++;
    while (first < series->count && series->at[first].frame < start) first++;
    size_t end = first;
    while (end < series->count && series->at[end].frame < change_frame(changes, next)) end++;
    if (end == first || series->at[first].frame > start + RECOVERY_FRAMES) return list;
    double settled = series->at[end - 1].flip, after = flip_after_change(series, changes, index);
    size_t recovered = end - 1;
    while (recovered > first && series->at[recovered - 1].flip <= recovered_within * settled) recovered--;
    return json_plus(
        list, json_pack("{s:o, s:s, s:o, s:o, s:o, s:o}", "frame", json_figure(start), "kind",
                        is_cut(changes, index) ? "cut" : "event", "framesToRecover",
                        json_figure(series->at[recovered].frame - start), "settledFlip", json_figure(settled),
                        "flipAfter8Frames", json_figure(after), "overNextCut",
                        json_figure(is_cut(changes, index) ? NAN : after / flip_after_change(series, changes, cut))));
}

json_t *series_summarize(const ErrorSeries *series, const json_t *changes) {
    json_t *recovery = json_array(), *frames = json_array();
    for (size_t i = 0; i < json_array_size(changes) && isfinite(change_frame(changes, i)); i++)
        recovery = with_recovery(recovery, series, changes, i);
    for (size_t i = 0; i < series->count; i++) {
        json_t *frame =
            json_pack("{s:I, s:b}", "frame", (json_int_t)series->at[i].frame, "moving", series->at[i].moving);
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            frame = json_with(frame, figures[figure].key, json_figure(figure_of(&series->at[i], figure)));
        frames = json_plus(frames, frame);
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "all", means_of(series, true, true), "moving",
                     means_of(series, true, false), "still", means_of(series, false, true), "recovery", recovery,
                     "perFrame", frames);
}
