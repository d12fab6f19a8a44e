/* How much each frame may spend: more as the camera rests, less while frames take too long. */
#ifndef RENDER_REALTIME_BUDGET_H
#define RENDER_REALTIME_BUDGET_H

#include "render/renderer.h"

/* Zero is full quality, before any measurement. */
typedef struct {
    u32 cuts; /* steps given up, in this order: extra samples, two bounces, full-rate secondary rays */
    u32 over_frames, under_frames;
    u32 scale_steps;               /* the dynamic render scale in sixteenths; 0 before the first budgeted frame */
    u32 slow_frames, quick_frames; /* for the render scale */
    uint64_t valid_from;           /* the first frame whose time reflects the last change */
    double target_milliseconds;    /* 0 while budget control is off */
    bool scales;                   /* the resolution is dynamic */
} Budget;

/* What one frame does. */
typedef struct {
    u32 bounces, base_samples, max_samples;
    bool half_rate;
    f32 scale, largest_scale; /* of the render size, now and at most */
} Allowance;

/* `rest_frames` is 0 while the camera or the scene moves. */
Allowance budget_allow(Budget *budget, const Settings *settings, const FrameRequest *request, bool on_cpu,
                       u32 rest_frames);
/* Learns from a finished frame. `next_serial` is that of the frame that will be started next. */
void budget_measure(Budget *budget, const Settings *settings, uint64_t serial, uint64_t next_serial,
                    double milliseconds);
void budget_describe(const Budget *budget, RenderStats *stats);

#endif
