/* The blobs of a repository: sketches, handset sets and counts. */
#include "model/sketch.h"
#include "store/counts.h"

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
    if (size) {
        slice left = {bytes.data, data[0] % size}, right = slice_from(bytes, left.size);
        counts_sum(left, right, &out);
        counts_excess(left, right);
    }
    buffer_free(&out);
    return 0;
}
