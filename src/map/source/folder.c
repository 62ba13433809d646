#include "map/source/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "map/source/tilejson.h"
#include "map/support/bytes.h"
#include "map/support/fail.h"

static const char *const no_suffix[] = {"", NULL};
static const char *const usual_suffixes[] = {".png",    ".pbf",        ".mvt", ".jpg",
                                             ".jpeg",   ".webp",       "",     ".pbf.gz",
                                             ".mvt.gz", ".vector.pbf", NULL};

static bool is_suffix(const ul_folder *folder, const char *text)
{
    const char *const *suffix = folder->suffixes;
    while (*suffix && strcmp(*suffix, text) != 0)
        suffix++;
    return *suffix != NULL;
}

/* Adds the tiles of a level that lie under `name`, to which the template has led up to `part`.
 * Returns false at the first that the survey has no room for. */
static bool walk(const ul_folder *folder, int parent, const char *name, const char *part,
                 ul_tile_id id, ul_survey *survey)
{
    const int file = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = file >= 0 ? fdopendir(file) : NULL;
    if (!listing) {
        if (file >= 0)
            close(file);
        return true;
    }
    const char *slash = strchr(part, '/');
    bool room = true;
    for (const struct dirent *entry; room && (entry = readdir(listing));) {
        const char *rest = ul_template_match(&folder->names, part, entry->d_name, &id);
        if (rest && slash && !*rest)
            room = walk(folder, file, entry->d_name, slash + strspn(slash, "/"), id, survey);
        else if (rest && !slash && is_suffix(folder, rest))
            room = ul_survey_add(survey, id.z, id.x, id.y);
    }
    closedir(listing);
    return room;
}

static bool survey_tiles(const ul_folder *folder, ul_tileset *tileset)
{
    ul_survey survey = {0};
    for (uint32_t z = 0; z <= UL_MAX_ZOOM; z++) {
        if (!walk(folder, AT_FDCWD, folder->root, folder->names.text, (ul_tile_id){z, 0, 0},
                  &survey))
            tileset->max_zoom = z;
    }
    return ul_survey_finish(&survey, tileset);
}

/* False if it is certainly not there. */
static bool find_file(const ul_folder *folder, const char *name, const char *suffix,
                      char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s%s", folder->root, name, suffix) < PATH_MAX &&
           (access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR));
}

static unlost_status read_file(const char *path, unlost_bytes *bytes, unlost_error *error)
{
    return unlost_read_file(path, &(unlost_read_desc){.max_bytes = UL_MAX_TILE_BYTES}, bytes,
                            error);
}

/* As tippecanoe and mb-util leave it. The tiles can be shown without it. */
static void read_metadata(const ul_folder *folder, ul_tileset *tileset)
{
    char path[PATH_MAX];
    if (!find_file(folder, "metadata.json", "", path))
        return;
    unlost_bytes json;
    unlost_error why;
    if (read_file(path, &json, &why) != UNLOST_OK ||
        ul_read_metadata(json, tileset, &why) != UNLOST_OK)
        (void)fprintf(stderr, "unlost: %s is ignored: %s\n", path, why.message);
    free(json.data);
}

unlost_status ul_folder_open(ul_folder *folder, const char *root, const ul_template *names,
                             ul_tileset *tileset, unlost_error *error)
{
    /* An absolute path, since the program may change its directory. */
    if (!realpath(root, folder->root) || access(folder->root, R_OK | X_OK) != 0)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open %s: %s", root, strerror(errno));
    folder->suffixes = names ? no_suffix : usual_suffixes;
    /* gdal2tiles counts rows from the south, and leaves this file to say so. */
    char path[PATH_MAX];
    folder->names = names ? *names
                          : (ul_template){.text = "{z}/{x}/{y}",
                                          .rows_from_south =
                                              find_file(folder, "tilemapresource.xml", "", path)};
    read_metadata(folder, tileset);
    if (survey_tiles(folder, tileset))
        return UNLOST_OK;
    return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s holds no tile named %s%s", root,
                       folder->names.text, names ? "" : ".png, .jpg, .webp, .pbf or .mvt");
}

unlost_status ul_folder_read(const ul_folder *folder, ul_tile_id id, unlost_bytes *bytes,
                             unlost_error *error)
{
    *bytes = (unlost_bytes){0};
    char name[UL_MAX_URL], path[PATH_MAX];
    ul_template_expand(&folder->names, id, name);
    for (const char *const *suffix = folder->suffixes; *suffix; suffix++) {
        if (find_file(folder, name, *suffix, path))
            return read_file(path, bytes, error);
    }
    return UNLOST_OK;
}
