/* usage: bench_lookups REPOSITORY THREADS < IMEIS
 *
 * Each thread looks up every line through the public API. Prints the lookups, how many gave a model, the
 * bytes in those models, and the seconds taken. It fails if two threads got different answers. */
#include "base/parallel.h"

#include <glib.h>
#include <stdio.h>
#include <tacit/tacit.h>

enum { MODEL_COLUMN = 1, MOST_THREADS = 64 };

typedef struct trial {
    const tacit_devices *devices;
    GPtrArray *imeis;
    size_t named[MOST_THREADS], sizes[MOST_THREADS];
} trial;

static bool look_up_all(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                        tacit_error **error G_GNUC_UNUSED) {
    trial *self = context;
    size_t named = 0, size = 0;
    for (guint index = 0; index < self->imeis->len; index++) {
        const char *const *cells = tacit_devices_find(self->devices, self->imeis->pdata[index]);
        const char *model = cells ? cells[MODEL_COLUMN] : "";
        named += *model != '\0';
        size += strlen(model);
    }
    self->named[step] = named;
    self->sizes[step] = size;
    return true;
}

int main(int count, char **arguments) {
    guint64 threads;
    if (count != 3 || !g_ascii_string_to_unsigned(arguments[2], 10, 1, MOST_THREADS, &threads, NULL))
        return 2;
    tacit_options *options = tacit_options_new();
    tacit_options_set(options, "db", arguments[1], NULL);
    tacit_devices *devices = tacit_devices_open(options, NULL);
    tacit_options_free(options);
    g_autoptr(GPtrArray) imeis = g_ptr_array_new_with_free_func(g_free);
    for (char line[128]; fgets(line, sizeof line, stdin);)
        g_ptr_array_add(imeis, g_strdup(g_strchomp(line)));

    trial self = {.devices = devices, .imeis = imeis};
    gint64 start = g_get_monotonic_time();
    bool ok = devices && parallel_for((unsigned)threads, threads, look_up_all, &self, NULL);
    double seconds = (double)(g_get_monotonic_time() - start) / 1e6;
    for (size_t thread = 1; thread < threads; thread++)
        ok = ok && self.named[thread] == self.named[0] && self.sizes[thread] == self.sizes[0];
    printf("%u %zu %zu %.6f\n", imeis->len, self.named[0], self.sizes[0], seconds);
    tacit_devices_free(devices);
    return !ok;
}
