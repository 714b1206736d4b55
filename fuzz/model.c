/* Any bytes as a saved model, which must read back once written, and as K-means' part of a checkpoint. */
#include "stream/cluster/clustering.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tacit_options *options = tacit_options_new();
    tacit_options_set(options, "clusters", size % 2 ? "2" : "auto", NULL);
    tacit_options_set(options, "examples", size % 3 ? "0" : "2", NULL);
    clustering *job = clustering_new("-", options, NULL);
    buffer written = {0};
    if (!job)
        abort();
    cluster_model model = clustering_model(job);
    if (!size || data[0] != '{') {
        clustering_task(job)->restore(job, (const char *)data, size, NULL);
    } else if (model_read(model, (slice){(const char *)data, size}, NULL) && model.means->values) {
        model_write(model, true, &written);
        if (!model_read(model, buffer_text(&written), NULL))
            abort();
    }
    buffer_free(&written);
    clustering_free(job);
    tacit_options_free(options);
    return 0;
}
