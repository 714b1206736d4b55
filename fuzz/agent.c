/* Each line is an agent. Its first byte picks the TAC and the handset, and a tab starts a model hint. */
#include "model/scrub.h"
#include "recognize/method.h"

static void add_line(evidence *seen, slice line) {
    unsigned choice = (unsigned char)line.data[0];
    char key[] = "3512340X";
    key[7] = (char)('0' + choice % 4);
    device added = {.key = slice_of(key), .first_seen = NO_TIME, .last_seen = NO_TIME};
    sketch handsets;
    sketch_clear(&handsets);
    if (choice >= 16) {
        sketch_add(&handsets, (handset_code)(choice / 4));
        handset_set_add(&added.handsets, handsets.codes[0]);
    }
    buffer agent = {0};
    line = slice_from(line, 1);
    scrub_agent(slice_take(&line, '\t'), &agent);
    if (line.size) {
        buffer_add(&agent, SLICE(MODEL_HINT_MARK));
        scrub_agent(line, &agent);
    }
    evidence_add(seen, added.key, buffer_text(&agent), 1 + choice % 7, &handsets, NULL);
    evidence_add_device(seen, &added, NULL);
    handset_set_free(&added.handsets);
    buffer_free(&agent);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    evidence *seen = evidence_new(0);
    for (slice rest = {(const char *)data, size}; rest.size;) {
        slice line = slice_take(&rest, '\n');
        if (line.size)
            add_line(seen, line);
    }
    method_settings settings = {.kind = METHOD_LEARNED, .threads = 1, .explain = SLICE("35123401")};
    answers found;
    if (!recognize(seen, &settings, &found, NULL))
        abort();
    for (const answer *each = found.items; each < found.items + found.count; each++)
        if (each->model && !(*each->model && g_utf8_validate(each->model, -1, NULL) && each->confidence > 0 &&
                             each->confidence < 1 && each->jaccard >= 0 && each->jaccard <= 1))
            abort();
    answers_free(&found);
    evidence_free(seen);
    return 0;
}
