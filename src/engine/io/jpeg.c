#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "engine/io/decoder.h"

enum {
    MOST_SCANS = 500 /* Each costs a pass over the image, for a few bytes of file. */
};

typedef struct reader {
    struct jpeg_decompress_struct jpeg; /* First, so that libjpeg's pointer is ours. */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    ul_decoding *job;
} reader;

static _Noreturn void give_up(j_common_ptr jpeg, const char *cause)
{
    ul_decoding_fail(((reader *)jpeg)->job, cause);
    longjmp(((reader *)jpeg)->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    give_up(jpeg, message);
}

/* libjpeg only warns of missing pixels, and makes them grey. */
static void on_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    if (level < 0 && code == JWRN_JPEG_EOF)
        give_up(jpeg, "it is truncated");
    if (level < 0 &&
        (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    if (((reader *)jpeg)->jpeg.input_scan_number > MOST_SCANS)
        give_up(jpeg, "it has more than 500 scans");
}

/* With no colour profile, as browsers do. Adobe's files, which are nearly all, store 255 - ink. */
static void convert_inks(uint8_t *row, size_t width, bool inverted)
{
    const unsigned flip = inverted ? 0 : 0xff;
    for (uint8_t *pixel = row; pixel < row + width * 4; pixel += 4) {
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 0xff;
    }
}

static void read_pixels(reader *self)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    if (setjmp(self->escape))
        return;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &self->progress;
    jpeg_mem_src(jpeg, self->job->bytes, self->job->size);
    jpeg_read_header(jpeg, TRUE);
    if (!ul_decoding_allocate(self->job, jpeg->image_width, jpeg->image_height))
        return;
    const bool inks = jpeg->out_color_space == JCS_CMYK;
    if (!inks)
        jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row =
            self->job->image->pixels + (size_t)jpeg->output_scanline * jpeg->output_width * 4;
        jpeg_read_scanlines(jpeg, &row, 1);
        if (inks)
            convert_inks(row, jpeg->output_width, jpeg->saw_Adobe_marker);
    }
}

void ul_decode_jpeg(ul_decoding *job)
{
    reader self = {.progress.progress_monitor = on_progress, .job = job};
    self.jpeg.err = jpeg_std_error(&self.errors);
    self.errors.error_exit = on_error;
    self.errors.emit_message = on_message;
    read_pixels(&self);
    jpeg_destroy_decompress(&self.jpeg);
}
