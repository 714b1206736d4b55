/* usage: bench_stream_passes FLOATS DIMENSIONS K THREADS [PASSES]
 *
 * Euclidean K-means on a file of raw floats. With PASSES it starts from the first K points and prints the
 * seconds of the first pass and of the mean pass; without, it runs as `tacit cluster` does and prints seconds
 * and cost. */
#include "stream/kmeans/clusterer.h"

#include <stdio.h>
#include <time.h>

/* One thread is timed by its processor time, which other work on the machine disturbs less. */
static double now(const lloyd *state) {
    return state->distances.using.threads == 1 ? (double)clock() / CLOCKS_PER_SEC
                                               : (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool load(point_queue *points, const char *path) {
    FILE *file = fopen(path, "rb");
    g_autofree float *row = g_new(float, points->dimensions);
    bool ok = file;
    while (ok && fread(row, sizeof *row, points->dimensions, file) == points->dimensions)
        ok = points_add(points, row, NULL, points->dimensions);
    points_admit(points, points->count);
    return file && !fclose(file) && ok;
}

static bool time_passes(lloyd *state, size_t most) {
    if (!centres_reset(&state->means, state->means.count, state->points->dimensions))
        return false;
    for (size_t cluster = 0; cluster < state->means.count; cluster++)
        centres_set(&state->means, cluster, points_at(state->points, cluster));
    double began = now(state);
    bool ok = lloyd_assign(state);
    double first = now(state) - began;
    size_t passes = 1;
    for (; ok && passes < most && state->moved; passes++)
        ok = lloyd_step(state);
    printf("%g %g\n", first, (now(state) - began) / (double)passes);
    return ok;
}

static bool run_to_the_end(clusterer *kmeans) {
    double began = now(&kmeans->state), cost = 0;
    bool ok = clusterer_begin(kmeans, true, false) && kmeans->ready && lloyd_converge(&kmeans->state, 300) &&
              lloyd_survey(&kmeans->state, &cost, NULL);
    printf("%g %.10g\n", now(&kmeans->state) - began, cost);
    return ok;
}

int main(int count, char **words) {
    if (count < 5)
        return 2;
    clusterer kmeans;
    clusterer_start(&kmeans, &(cluster_settings){
                                 .clusters = strtoul(words[3], NULL, 10),
                                 .seed = 1,
                                 .memory = 1 << 30,
                                 .using = {(unsigned)strtoul(words[4], NULL, 10), simd_supported(), NULL}});
    kmeans.points.dimensions = strtoul(words[2], NULL, 10);
    kmeans.points.packs = ruler_suits_bits(kmeans.settings.clusters, kmeans.points.dimensions);
    bool ok = load(&kmeans.points, words[1]) &&
              (count > 5 ? time_passes(&kmeans.state, strtoul(words[5], NULL, 10)) : run_to_the_end(&kmeans));
    clusterer_free(&kmeans);
    return !ok;
}
