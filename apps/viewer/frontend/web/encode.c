/* Compression for the page: deflate where nothing may be lost, and VP8 (RFC 6386) for the picture while it changes. */
#include "viewer/frontend/web/web.h"

#include "base/clock.h"
#include "base/parallel.h"

#include <libdeflate.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

enum { VIDEO_KILOBITS = 14000, TICKS_A_SECOND = 10000, VIDEO_THREAD_LIMIT = 8, FASTEST_ENCODING = -16 };
static const double longest_frame_seconds = 0.05; /* a frame after a pause gets no more bits than this earns */

bool bytes_append(ByteList *bytes, const void *data, size_t size, Error *error) {
    if (!ARRAY_RESERVE(bytes, bytes->count + size, error)) return false;
    if (size) memcpy(bytes->at + bytes->count, data, size);
    bytes->count += size;
    return true;
}

bool pixels_append(ByteList *pixels, const Image *image, PixelBox box, bool is_opaque, Error *error) {
    size_t start = pixels->count;
    for (i32 y = box.top; y < box.bottom; y++)
        if (!bytes_append(pixels, (u32 *)image->pixels + (size_t)y * image->width + box.left,
                          (size_t)(box.right - box.left) * sizeof(u32), error))
            return false;
    for (size_t i = start; i < pixels->count; i += sizeof(u32)) {
        uint8_t *pixel = pixels->at + i;
        if (is_opaque) pixel[3] = 255;
        if (pixel[3] == 0 || pixel[3] == 255) continue;
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)min(pixel[c] * 255 / pixel[3], 255);
    }
    return true;
}

bool pixels_compress(ByteList *pixels, ByteList *output, Error *error) {
    for (size_t i = pixels->count; i-- > sizeof(u32);) pixels->at[i] -= pixels->at[i - sizeof(u32)];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libdeflate.");
    size_t bound = libdeflate_zlib_compress_bound(compressor, pixels->count);
    bool ok = ARRAY_RESERVE(output, output->count + bound, error);
    if (ok)
        output->count +=
            libdeflate_zlib_compress(compressor, pixels->at, pixels->count, output->at + output->count, bound);
    libdeflate_free_compressor(compressor);
    return ok;
}

struct VideoEncoder {
    vpx_codec_ctx_t codec;
    vpx_image_t planes;
    vpx_codec_pts_t ticks;
    double last_time;
};

void video_encoder_free(VideoEncoder *encoder) {
    if (!encoder) return;
    vpx_codec_destroy(&encoder->codec);
    vpx_img_free(&encoder->planes);
    free(encoder);
}

static bool check(vpx_codec_err_t result, Error *error) {
    return result == VPX_CODEC_OK ||
           FAIL(error, ERROR_UNSUPPORTED, "The picture cannot be compressed: %s.", vpx_codec_err_to_string(result));
}

/* Each frame leaves at once, at a constant bit rate. The link loses nothing, so one key frame is enough. */
static bool start_encoder(VideoEncoder *encoder, u32 width, u32 height, Error *error) {
    vpx_codec_enc_cfg_t config;
    if (!check(vpx_codec_enc_config_default(vpx_codec_vp8_cx(), &config, 0), error)) return false;
    config.g_w = width;
    config.g_h = height;
    config.g_timebase = (vpx_rational_t){1, TICKS_A_SECOND};
    config.g_threads = clamp(parallel_thread_count() / 2, 1u, u32(VIDEO_THREAD_LIMIT));
    config.g_lag_in_frames = 0;
    config.kf_mode = VPX_KF_DISABLED;
    config.rc_end_usage = VPX_CBR;
    config.rc_target_bitrate = VIDEO_KILOBITS;
    config.rc_dropframe_thresh = 0;
    config.rc_min_quantizer = 2;
    config.rc_buf_sz = 300; /* milliseconds */
    config.rc_buf_initial_sz = config.rc_buf_optimal_sz = 200;
    return check(vpx_img_alloc(&encoder->planes, VPX_IMG_FMT_I420, width, height, 32) ? VPX_CODEC_OK
                                                                                      : VPX_CODEC_MEM_ERROR,
                 error) &&
           check(vpx_codec_enc_init(&encoder->codec, vpx_codec_vp8_cx(), &config, 0), error) &&
           check(vpx_codec_control(&encoder->codec, VP8E_SET_CPUUSED, FASTEST_ENCODING), error) &&
           check(vpx_codec_control(&encoder->codec, VP8E_SET_TOKEN_PARTITIONS, VP8_EIGHT_TOKENPARTITION), error);
}

/* A row of the Y'CbCr matrix of ITU-R BT.601, for the limited range, times 256. */
static uint8_t weigh(u32 pixel, i32 red, i32 green, i32 blue, i32 offset) {
    return (
        uint8_t)(((red * i32(pixel & 255) + green * i32(pixel >> 8 & 255) + blue * i32(pixel >> 16 & 255) + 128) >> 8) +
                 offset);
}

static u32 mean_bytes(u32 a, u32 b) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f); }

static void convert_row(const Image *picture, u32 y, const vpx_image_t *planes) {
    size_t width = picture->width;
    const u32 *restrict row = (u32 *)picture->pixels + y * width, *restrict next =
                                                                      y + 1 < picture->height ? row + width : row;
    uint8_t *restrict luma = planes->planes[VPX_PLANE_Y] + y * (size_t)planes->stride[VPX_PLANE_Y];
    for (size_t x = 0; x < width; x++) luma[x] = weigh(row[x], 66, 129, 25, 16);
    if (y % 2) return;
    uint8_t *restrict blue = planes->planes[VPX_PLANE_U] + y / 2 * (size_t)planes->stride[VPX_PLANE_U];
    uint8_t *restrict red = planes->planes[VPX_PLANE_V] + y / 2 * (size_t)planes->stride[VPX_PLANE_V];
    for (size_t x = 0; x < width / 2; x++) {
        u32 mean = mean_bytes(mean_bytes(row[2 * x], row[2 * x + 1]), mean_bytes(next[2 * x], next[2 * x + 1]));
        blue[x] = weigh(mean, -38, -74, 112, 128);
        red[x] = weigh(mean, 112, -94, -18, 128);
    }
    if (width % 2 == 0) return;
    blue[width / 2] = weigh(row[width - 1], -38, -74, 112, 128);
    red[width / 2] = weigh(row[width - 1], 112, -94, -18, 128);
}

bool video_encode(VideoEncoder **kept, const Image *picture, ByteList *output, bool *is_key, Error *error) {
    if (!*kept || (*kept)->planes.d_w != picture->width || (*kept)->planes.d_h != picture->height) {
        video_encoder_free(*kept);
        if (!ALLOCATE(*kept, 1, error) || !start_encoder(*kept, picture->width, picture->height, error)) return false;
    }
    VideoEncoder *encoder = *kept;
    for (u32 y = 0; y < picture->height; y++) convert_row(picture, y, &encoder->planes);
    double now = clock_seconds();
    vpx_codec_pts_t duration =
        1 + (vpx_codec_pts_t)(fmin(now - encoder->last_time, longest_frame_seconds) * TICKS_A_SECOND);
    if (!check(vpx_codec_encode(&encoder->codec, &encoder->planes, encoder->ticks, (unsigned long)duration, 0,
                                VPX_DL_REALTIME),
               error))
        return false;
    encoder->last_time = now;
    encoder->ticks += duration;
    vpx_codec_iter_t next = NULL;
    for (const vpx_codec_cx_pkt_t *packet; (packet = vpx_codec_get_cx_data(&encoder->codec, &next));) {
        if (packet->kind != VPX_CODEC_CX_FRAME_PKT) continue;
        *is_key = packet->data.frame.flags & VPX_FRAME_IS_KEY;
        if (!bytes_append(output, packet->data.frame.buf, packet->data.frame.sz, error)) return false;
    }
    return true;
}
