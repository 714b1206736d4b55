/* Each line is a sighting. Its first byte picks the TAC and the handset, and its second the kind. */
#include "recognize/method.h"

static void add_line(evidence *seen, slice line) {
    unsigned choice = (unsigned char)line.data[0];
    evidence_kind kind = line.data[1] == '\t'  ? EVIDENCE_HINT
                         : line.data[1] == '@' ? EVIDENCE_HOST
                                               : EVIDENCE_AGENT;
    char key[] = "3512340X";
    key[7] = (char)('0' + choice % 4);
    device added = {.key = slice_of(key), .first_seen = NO_TIME, .last_seen = NO_TIME};
    if (choice >= 16)
        handset_set_add(&added.handsets, (handset_code)(choice / 4));
    buffer text = {0};
    scrub_agent(slice_from(line, kind == EVIDENCE_AGENT ? 1 : 2), &text);
    uint64_t records = 1 + choice % 7;
    evidence_add_sighting(seen, added.key, kind, buffer_text(&text), records, &added.handsets, NULL);
    if (kind != EVIDENCE_AGENT)
        evidence_add_sighting(seen, added.key, EVIDENCE_AGENT, SLICE(""), records, &added.handsets, NULL);
    evidence_add_device(seen, &added, NULL);
    handset_set_free(&added.handsets);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    evidence *seen = evidence_new();
    for (slice rest = {(const char *)data, size}; rest.size;) {
        slice line = slice_take(&rest, '\n');
        if (line.size > 1)
            add_line(seen, line);
    }
    method_settings settings = {.kind = METHOD_LEARNED, .threads = 1, .explain = SLICE("35123401")};
    answers found;
    if (!recognize(seen, &settings, &found, NULL))
        abort();
    for (const answer *each = found.items; each < found.items + found.count; each++)
        if (!g_utf8_validate(each->reason, -1, NULL) ||
            (each->brand && !g_utf8_validate(each->brand, -1, NULL)) ||
            (each->model &&
             !(*each->model && g_utf8_validate(each->model, -1, NULL) && each->confidence > 0 &&
               each->confidence < 1 && each->jaccard >= 0 && each->jaccard <= 1)))
            abort();
    answers_free(&found);
    evidence_free(seen);
    return 0;
}
