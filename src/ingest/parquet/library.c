#include "ingest/parquet/library.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/scrub.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 20, LONGEST_PROBLEM = 200 };

/* Of the program or shared library that holds this code. */
static char *own_folder(void) {
    static const char anchor;
    Dl_info unused;
    struct link_map *module = NULL;
    dladdr1(&anchor, &unused, (void **)&module, RTLD_DL_LINKMAP);
    g_autofree char *path = realpath(module && *module->l_name ? module->l_name : "/proc/self/exe", NULL);
    return g_path_get_dirname(path ? path : "/");
}

const parquet_plugin *parquet_plugin_load(tacit_error **error) {
    g_autofree char *own = own_folder(), *makefile = g_build_filename(own, "..", "Makefile", NULL);
    /* A build folder or the Python package; an installation; a user's own. */
    const char *const places[][2] = {
        {own, "parquet"}, {own, "../lib/tacit/parquet"}, {g_get_user_data_dir(), "tacit/parquet"}};
    g_autofree char *refusal = NULL;
    for (size_t index = 0; index < G_N_ELEMENTS(places); index++) {
        g_autofree char *path =
            g_build_filename(places[index][0], places[index][1], PARQUET_PLUGIN_FILE, NULL);
        if (access(path, F_OK))
            continue;
        void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
        const parquet_plugin *plugin = library ? dlsym(library, G_STRINGIFY(PARQUET_PLUGIN_SYMBOL)) : NULL;
        if (plugin)
            return plugin;
        if (!refusal)
            refusal = g_strdup_printf("could not be loaded (%s)", dlerror());
    }
    fail_as(error, TACIT_ERROR_UNAVAILABLE, "Parquet needs Arrow's library, which %s; install it with: %s",
            refusal ? refusal : "is missing", access(makefile, F_OK) ? "tacit-add-parquet" : "make parquet");
    return NULL;
}

bool parquet_fail_damaged(const char *problem, tacit_error **error) {
    buffer masked = {0};
    slice rest = slice_of(problem ? problem : "");
    mask_ids(slice_take_line(&rest), &masked);
    fail_as(error, TACIT_ERROR_DAMAGED,
            "the Parquet file is cut short or damaged; copy it again, or wait until it is complete (%.*s)",
            (int)MIN(masked.size, LONGEST_PROBLEM), buffer_text(&masked).data);
    buffer_free(&masked);
    return false;
}

static bool write_all(int descriptor, slice bytes) {
    for (ssize_t done; bytes.size; bytes = slice_from(bytes, (size_t)done))
        if ((done = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size))) < 0)
            return false;
    return true;
}

/* A Parquet file is read from its end, so a pipe or an archive is first copied to a file without a name. */
static int seekable_copy(source *bytes, tacit_error **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tacit-XXXXXX", NULL),
                    *chunk = g_malloc_n(COPY_BYTES, 1);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    bool ok = descriptor >= 0 && !unlink(path);
    ssize_t size = 0;
    while (ok && (size = source_read(bytes, chunk, COPY_BYTES, error)) > 0)
        ok = write_all(descriptor, (slice){chunk, (size_t)size});
    if (ok && !size)
        return descriptor;
    fail(error, "cannot copy Parquet to a temporary file: %s; point TMPDIR at a disk with room",
         g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static GStrv partition_columns(const char *path) {
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    g_auto(GStrv) folders = g_strsplit(path, "/", 0);
    for (char **folder = folders; folder[0] && folder[1]; folder++) {
        char *equals = strchr(*folder, '=');
        if (!equals || equals == *folder)
            continue;
        g_autofree char *name = g_uri_unescape_segment(*folder, equals, NULL),
                        *value = g_uri_unescape_string(equals + 1, NULL);
        *equals = '\0';
        g_strv_builder_add(columns, name ? name : *folder);
        g_strv_builder_add(columns, !value                                        ? equals + 1
                                    : strcmp(value, "__HIVE_DEFAULT_PARTITION__") ? value
                                                                                  : "");
    }
    return g_strv_builder_end(columns);
}

bool open_parquet_open(open_parquet *self, source *bytes, const char *path, tacit_error **error) {
    *self = (open_parquet){.plugin = parquet_plugin_load(error)};
    int descriptor = !self->plugin            ? -1
                     : bytes->descriptor >= 0 ? fcntl(bytes->descriptor, F_DUPFD_CLOEXEC, 0)
                                              : seekable_copy(bytes, error);
    source_close(bytes);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status))
        return fail(error, "cannot read: %s", g_strerror(errno));
    self->size = (uint64_t)status.st_size;
    g_auto(GStrv) constants = partition_columns(path);
    g_autofree char *problem = NULL;
    return (self->file = self->plugin->open(descriptor, (const char *const *)constants, &problem)) ||
           parquet_fail_damaged(problem, error);
}

bool open_parquet_read(const open_parquet *self, parquet_request request, struct ArrowArrayStream *out,
                       tacit_error **error) {
    g_autofree char *problem = NULL;
    return self->plugin->read(self->file, &request, out, &problem) || parquet_fail_damaged(problem, error);
}

void open_parquet_close(open_parquet *self) {
    if (self->file)
        self->plugin->close(g_steal_pointer(&self->file));
}
