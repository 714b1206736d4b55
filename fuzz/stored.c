/* The blobs of a version-1 repository: sketches, handset sets and counts. */
#include "model/sketch.h"
#include "store/legacy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice bytes = {(const char *)data, size};
    buffer out = {0};
    sketch few;
    if (sketch_decode(&few, bytes)) {
        sketch_encode(&few, &out);
        if (!slice_equal(buffer_text(&out), bytes))
            abort();
    }
    handset_set all = {0};
    if (handset_set_decode(&all, bytes))
        handset_set_encode(&all, &out);
    handset_set_free(&all);
    int64_t agent;
    for (uint64_t records; legacy_next_count(&bytes, &agent, &records);)
        if (bytes.size > size)
            abort();
    buffer_free(&out);
    return 0;
}
