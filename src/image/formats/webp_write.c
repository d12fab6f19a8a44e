/* Writing WebP, through libwebp. A still is an animation of one frame, which libwebp stores as a plain picture. */
#include "base/memory.h"
#include "image/codec.h"
#include "image/webp_animation.h"

#include <webp/encode.h>
#include <webp/mux.h>

static const float quality = 92;

struct WebpAnimation {
    WebPAnimEncoder *encoder;
    double frame_milliseconds;
    uint32_t frame_count;
};

/* The sizes were checked and the settings are our own, so memory is all that can be lacking. */
static bool check(bool succeeded, Error *error) {
    return succeeded || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to make a WebP file.");
}

WebpAnimation *webp_animation_create(uint32_t width, uint32_t height, double frames_a_second, Error *error) {
    WebpAnimation *animation = NULL;
    if (max(width, height) > WEBP_MAX_DIMENSION) {
        error_set(error, ERROR_LIMIT, "A WebP picture has at most %d pixels on each side.", WEBP_MAX_DIMENSION);
        return NULL;
    }
    if (!ALLOCATE(animation, 1, error)) return NULL;
    WebPAnimEncoderOptions options;
    animation->frame_milliseconds = fmax(1000 / frames_a_second, 1);
    if (WebPAnimEncoderOptionsInit(&options))
        animation->encoder = WebPAnimEncoderNew((int)width, (int)height, &options);
    if (check(animation->encoder, error)) return animation;
    free(animation);
    return NULL;
}

void webp_animation_free(WebpAnimation *animation) {
    if (animation) WebPAnimEncoderDelete(animation->encoder);
    free(animation);
}

static int next_timestamp(const WebpAnimation *animation) {
    return (int)fmin(round(animation->frame_count * animation->frame_milliseconds), INT32_MAX);
}

bool webp_animation_add(WebpAnimation *animation, const Image *frame, Error *error) {
    WebPConfig config;
    WebPPicture picture;
    if (!check(WebPConfigPreset(&config, WEBP_PRESET_PHOTO, quality) && WebPPictureInit(&picture), error)) return false;
    config.use_sharp_yuv = picture.use_argb = true;
    picture.width = (int)frame->width;
    picture.height = (int)frame->height;
    bool ok = WebPPictureImportRGBA(&picture, frame->pixels, 4 * picture.width) &&
              WebPAnimEncoderAdd(animation->encoder, &picture, next_timestamp(animation), &config);
    WebPPictureFree(&picture);
    animation->frame_count++;
    return check(ok, error);
}

static bool assemble(WebpAnimation *animation, Bytes *bytes, Error *error) {
    WebPData data = {};
    *bytes = (Bytes){};
    if (check(WebPAnimEncoderAdd(animation->encoder, NULL, next_timestamp(animation), NULL) &&
                  WebPAnimEncoderAssemble(animation->encoder, &data),
              error))
        *bytes = (Bytes){memory_copy(data.bytes, data.size, 1, error), data.size};
    WebPDataClear(&data);
    return bytes->at != NULL;
}

bool webp_animation_write(WebpAnimation *animation, const char *path, Error *error) {
    Bytes bytes;
    bool ok = assemble(animation, &bytes, error) && file_write(path, bytes.at, bytes.size, error);
    free(bytes.at);
    return ok;
}

bool encode_webp(const Image *image, Bytes *bytes, Error *error) {
    WebpAnimation *animation = webp_animation_create(image->width, image->height, 1, error);
    bool ok = animation && webp_animation_add(animation, image, error) && assemble(animation, bytes, error);
    webp_animation_free(animation);
    return ok;
}
