/* The picture while it changes, as H.264 (Constrained Baseline, Annex B). Each frame leaves at once, and the link loses
 * nothing, so one key frame is enough. */
#include "viewer/frontend/web/web.h"

#include "base/clock.h"
#include "base/parallel.h"

#include <wels/codec_api.h>

enum { BITS_A_SECOND = 15000000, THREAD_LIMIT = 4, FINEST_QUANTIZER = 14, COARSEST_QUANTIZER = 40, SMALLEST_SIDE = 16 };
/* The codec takes the frame rate for constant, so its bit rate is scaled by the recent one, which is held within these.
 */
static const f32 nominal_rate = 60, slowest_rate = 20, fastest_rate = 150, rate_smoothing = 0.2f;

struct VideoEncoder {
    ISVCEncoder *codec;
    u32 width, height;     /* of the picture */
    SSourcePicture planes; /* with even sides; its first holds the memory of all */
    f32 frame_seconds;
    double last_time;
};

void video_encoder_free(VideoEncoder *encoder) {
    if (!encoder) return;
    if (encoder->codec) WelsDestroySVCEncoder(encoder->codec);
    free(encoder->planes.pData[0]);
    free(encoder);
}

static bool check(int result, Error *error) {
    return result == 0 ||
           FAIL(error, ERROR_UNSUPPORTED, "The picture cannot be compressed (OpenH264's error %d).", result);
}

static bool create_planes(VideoEncoder *encoder, Error *error) {
    i32 width = max(i32(encoder->width + 1) & ~1, i32(SMALLEST_SIDE)),
        height = max(i32(encoder->height + 1) & ~1, i32(SMALLEST_SIDE));
    size_t luma_size = (size_t)width * (size_t)height;
    uint8_t *memory = NULL;
    if (!ALLOCATE(memory, luma_size * 3 / 2, error)) return false;
    encoder->planes = (SSourcePicture){.iColorFormat = videoFormatI420,
                                       .iStride = {width, width / 2, width / 2},
                                       .pData = {memory, memory + luma_size, memory + luma_size * 5 / 4},
                                       .iPicWidth = width,
                                       .iPicHeight = height};
    return true;
}

static bool start_codec(VideoEncoder *encoder, Error *error) {
    SEncParamExt options;
    if (!check(WelsCreateSVCEncoder(&encoder->codec), error)) return false;
    ISVCEncoder *codec = encoder->codec;
    (*codec)->SetOption(codec, ENCODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET});
    (*codec)->GetDefaultParams(codec, &options);
    SSpatialLayerConfig *layer = &options.sSpatialLayers[0];
    options.iPicWidth = layer->iVideoWidth = encoder->planes.iPicWidth;
    options.iPicHeight = layer->iVideoHeight = encoder->planes.iPicHeight;
    options.iTargetBitrate = layer->iSpatialBitrate = BITS_A_SECOND;
    options.fMaxFrameRate = layer->fFrameRate = nominal_rate;
    options.iRCMode = RC_BITRATE_MODE;
    options.iComplexityMode = LOW_COMPLEXITY;
    options.iMinQp = FINEST_QUANTIZER;
    options.iMaxQp = COARSEST_QUANTIZER;
    options.bEnableFrameSkip = options.bEnableSceneChangeDetect = options.bEnableBackgroundDetection =
        options.bEnableAdaptiveQuant = false;
    options.iMultipleThreadIdc = (unsigned short)clamp(parallel_thread_count() / 2, 1u, u32(THREAD_LIMIT));
    layer->sSliceArgument =
        (SSliceArgument){.uiSliceMode = SM_FIXEDSLCNUM_SLICE, .uiSliceNum = options.iMultipleThreadIdc};
    layer->bVideoSignalTypePresent = layer->bColorDescriptionPresent = true;
    layer->uiColorPrimaries = CP_BT709;
    layer->uiTransferCharacteristics = TRC_IEC61966_2_1;
    layer->uiColorMatrix = CM_SMPTE170M;
    encoder->frame_seconds = 1 / nominal_rate;
    return check((*codec)->InitializeExt(codec, &options), error);
}

/* A row of the Y'CbCr matrix of ITU-R BT.601, for the limited range, times 256. */
static uint8_t weigh(u32 pixel, i32 red, i32 green, i32 blue, i32 offset) {
    return (
        uint8_t)(((red * i32(pixel & 255) + green * i32(pixel >> 8 & 255) + blue * i32(pixel >> 16 & 255) + 128) >> 8) +
                 offset);
}

static u32 mean_bytes(u32 a, u32 b) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f); }

/* Two rows at a time. A picture with an odd side has its last row or column repeated. */
static void convert_rows(const Image *picture, size_t y, const SSourcePicture *planes) {
    size_t width = picture->width, stride = (size_t)planes->iStride[0];
    const u32 *restrict upper = (u32 *)picture->pixels + y * width, *restrict lower =
                                                                        y + 1 < picture->height ? upper + width : upper;
    uint8_t *restrict luma = planes->pData[0] + y * stride, *restrict blue = planes->pData[1] + y * stride / 4,
                      *restrict red = planes->pData[2] + y * stride / 4;
    for (size_t x = 0; x < width; x++) luma[x] = weigh(upper[x], 66, 129, 25, 16);
    for (size_t x = 0; x < width; x++) luma[stride + x] = weigh(lower[x], 66, 129, 25, 16);
    for (size_t x = 0; x < width / 2; x++) {
        u32 mean = mean_bytes(mean_bytes(upper[2 * x], upper[2 * x + 1]), mean_bytes(lower[2 * x], lower[2 * x + 1]));
        blue[x] = weigh(mean, -38, -74, 112, 128);
        red[x] = weigh(mean, 112, -94, -18, 128);
    }
    if (width % 2 == 0) return;
    luma[width] = luma[width - 1];
    luma[stride + width] = luma[stride + width - 1];
    blue[width / 2] = weigh(upper[width - 1], -38, -74, 112, 128);
    red[width / 2] = weigh(upper[width - 1], 112, -94, -18, 128);
}

static void follow_frame_rate(VideoEncoder *encoder) {
    double now = clock_seconds();
    f32 seconds = clamp(f32(now - encoder->last_time), 1 / fastest_rate, 1 / slowest_rate);
    encoder->frame_seconds = mix(encoder->frame_seconds, seconds, rate_smoothing);
    encoder->last_time = now;
    encoder->planes.uiTimeStamp += (long long)(1000 / nominal_rate);
    SBitrateInfo rate = {SPATIAL_LAYER_ALL, i32(BITS_A_SECOND * nominal_rate * encoder->frame_seconds)};
    (*encoder->codec)->SetOption(encoder->codec, ENCODER_OPTION_BITRATE, &rate);
}

bool video_encode(VideoEncoder **kept, const Image *picture, ByteList *output, bool *is_key, Error *error) {
    if (!*kept || (*kept)->width != picture->width || (*kept)->height != picture->height) {
        video_encoder_free(*kept);
        if (!ALLOCATE(*kept, 1, error)) return false;
        **kept = (VideoEncoder){.width = picture->width, .height = picture->height};
        if (!create_planes(*kept, error) || !start_codec(*kept, error)) return false;
    }
    VideoEncoder *encoder = *kept;
    SFrameBSInfo frame = {};
    for (u32 y = 0; y < picture->height; y += 2) convert_rows(picture, y, &encoder->planes);
    follow_frame_rate(encoder);
    if (!check((*encoder->codec)->EncodeFrame(encoder->codec, &encoder->planes, &frame), error)) return false;
    *is_key = frame.eFrameType == videoFrameTypeIDR;
    for (const SLayerBSInfo *layer = frame.sLayerInfo; layer < frame.sLayerInfo + frame.iLayerNum; layer++) {
        size_t size = 0;
        for (int i = 0; i < layer->iNalCount; i++) size += (size_t)layer->pNalLengthInByte[i];
        if (!bytes_append(output, layer->pBsBuf, size, error)) return false;
    }
    return true;
}
