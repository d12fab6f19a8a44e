/* What is sent to the browser, read back by the libraries' own decoders. */
#include "support.h"

#include "viewer/frontend/web/web.h"

#include <libdeflate.h>
#include <wels/codec_api.h>

/* The codes of ITU-R BT.601 for its colour bars. The size is odd, as a window's may be. */
static void video_has_the_colours_of_bt_601(void **) {
    static const u32 bars[][4] = {
        {0xff0000ff, 81, 90, 240}, {0xff00ff00, 145, 54, 34}, {0xffff0000, 41, 240, 110}, {0xffffffff, 235, 128, 128}};
    Error error;
    Image picture;
    ISVCDecoder *decoder;
    assert_ok(image_create(&picture, 33, 17, PIXEL_RGBA8, &error), &error);
    assert_int_equal(WelsCreateDecoder(&decoder), 0);
    assert_int_equal((*decoder)->Initialize(decoder, &(SDecodingParam){}), 0);
    for (size_t i = 0; i < COUNT_OF(bars); i++) {
        ByteList frame = {};
        VideoEncoder *encoder = NULL;
        bool is_key = false;
        raster_clear(&picture, (PixelBox){0, 0, 33, 17}, bars[i][0]);
        assert_ok(video_encode(&encoder, &picture, &frame, &is_key, &error), &error);
        assert_true(is_key);
        uint8_t *planes[3] = {};
        SBufferInfo info = {};
        assert_int_equal((*decoder)->DecodeFrameNoDelay(decoder, frame.at, i32(frame.count), planes, &info), 0);
        const int *strides = info.UsrData.sSystemBuffer.iStride;
        for (int plane = 0; plane < 3; plane++) { /* the last pixel borders on the codec's padding, and rings */
            assert_near(planes[plane][0], bars[i][1 + plane], 2);
            assert_near(planes[plane][plane ? 8 * strides[1] + 16 : 16 * strides[0] + 32], bars[i][1 + plane], 12);
        }
        ARRAY_FREE(&frame);
        video_encoder_free(encoder);
    }
    WelsDestroyDecoder(decoder);
    image_free(&picture);
}

static void pixels_arrive_whole_with_straight_alpha(void **) {
    u32 canvas[] = {1, 0xff123456, 0x80400020, 1, 0, 0xfffedcba}, expected[] = {0xff123456, 0x807f003f, 0, 0xfffedcba};
    uint8_t received[sizeof expected];
    ByteList pixels = {}, sent = {};
    Error error;
    assert_ok(pixels_append(&pixels, &(Image){3, 2, PIXEL_RGBA8, 1, canvas}, (PixelBox){1, 0, 3, 2}, false, &error) &&
                  pixels_compress(&pixels, &sent, &error),
              &error);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    assert_int_equal(libdeflate_zlib_decompress(inflater, sent.at, sent.count, received, sizeof received, NULL),
                     LIBDEFLATE_SUCCESS);
    for (size_t i = 4; i < sizeof received; i++) received[i] += received[i - 4];
    assert_memory_equal(received, expected, sizeof expected);
    libdeflate_free_decompressor(inflater);
    ARRAY_FREE(&pixels);
    ARRAY_FREE(&sent);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(video_has_the_colours_of_bt_601),
                                       cmocka_unit_test(pixels_arrive_whole_with_straight_alpha)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
