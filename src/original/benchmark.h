/* The columns of its benchmark that Lookdev's own would not have, and the format of its AOV files. */
#ifndef ORIGINAL_BENCHMARK_H
#define ORIGINAL_BENCHMARK_H

#include "device/open.h"
#include "image/image.h"
#include "render/stats.h"

typedef struct {
    const Settings *settings;
    const RenderStats *stats; /* of the frame that has just been started */
    const DeviceInfo *device;
    const char *scene_path;
} OriginalFrame;

typedef void ColumnWriter(void *context, const char *name, double value);

/* Calls `write` for each column that is known when a frame starts. */
void original_frame_columns(OriginalFrame frame, ColumnWriter *write, void *context);
/* The same once it has finished. It has a time for every pass, so this gives each as 0, to be added to. */
void original_measured_columns(const FrameMeasurements *measured, ColumnWriter *write, void *context);

/* A PIXEL_RGBA32F image as a DDS file. */
bool original_encode_dds(const Image *image, Bytes *file, Error *error);

#endif
