/* Loads an image into a texture, loses the device, and writes out what the new device holds.
 *
 *     round_trip FILE-OR-URL OUT.png */
#include <stdio.h>
#include <unlost/texture.h>

static void on_lost(unlost_engine *engine, unlost_loss_reason reason, const char *message,
                    void *userdata)
{
    (void)engine, (void)reason, (void)userdata;
    printf("lost: %s\n", message);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: round_trip FILE-OR-URL OUT.png\n", stderr);
        return 2;
    }
    unlost_error error = {0};
    unlost_image image = {0};
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    unlost_texture *texture = engine ? unlost_texture_load(engine, argv[1], NULL, &error) : NULL;
    if (texture) {
        /* Any kind keeps textures, even those that exist already. */
        unlost_enable_sprite_recovery(engine, &(unlost_recovery_callbacks){.on_lost = on_lost});
#ifndef UNLOST_NO_DEBUG_LOSS
        unlost_lose_device(unlost_engine_device(engine), 0);
#endif
        if (unlost_texture_read(texture, &image, &error) == UNLOST_OK)
            unlost_image_write_png(&image, argv[2], &error);
    }
    unlost_image_free(&image);
    unlost_texture_release(texture);
    unlost_engine_destroy(engine);
    if (error.status != UNLOST_OK)
        fprintf(stderr, "round_trip: %s\n", error.message);
    return error.status != UNLOST_OK;
}
