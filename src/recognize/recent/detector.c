/* Change detection for each device, in three steps of rising cost. Every stage's sightings join the device's
 * recent traffic, marked by whether their text shows its standing model. When a few handsets have shown
 * something else, the method names those agents alone, which gives a rival name or none. Only a rival with
 * real support has the device's history read from the repository, for the test in change_test.c. */
#include "recognize/recent/detector.h"

#include "base/error.h"
#include "recognize/learned/names.h"
#include "recognize/recent/change_test.h"

enum { AGENTS_A_STAGE = 48, FEWEST_HANDSETS_TO_NAME = 3 };

/* The kinds of evidence that can show a model. */
static const evidence_kind naming_kinds[] = {EVIDENCE_AGENT, EVIDENCE_HINT};

typedef enum { NOT_TOLD, TOLD_NO_NAME, TOLD_FAMILY, TOLD_MODEL } name_detail;

typedef struct device_state {
    char *model, *family; /* the standing answer; `model` is the family when only that is known */
    char *reported;       /* the rival of the last report, "" for many; or NULL */
    bool is_known, is_new;
    name_detail told; /* the most that the repository had at the start, or that was reported since */
    recent_traffic recent;
    uint64_t records;       /* in this run */
    uint64_t cleared_until; /* the sightings up to this row were named, and left no doubt */

    /* The history that was last read, for one rival, is used until the device's records have doubled. */
    char *recalled_rival;
    device_history recalled;
    uint64_t recall_again_at;
} device_state;

struct change_detector {
    const method_settings *method;
    detector_hooks hooks;
    dictionary keys;
    device_state *devices; /* by the id of their key */
    size_t capacity, known, bytes;
    uint64_t evicted, until;
    evidence *to_name; /* what this review asks the method about */
    bool names_new;
};

change_detector *detector_new(const method_settings *method, detector_hooks hooks) {
    change_detector *self = g_new(change_detector, 1);
    *self = (change_detector){.method = method, .hooks = hooks};
    return self;
}

static device_state *find_device(change_detector *self, slice key) {
    size_t count = self->keys.count;
    uint32_t id =
        RESERVE(self->devices, self->capacity, count + 1) ? dictionary_add(&self->keys, key) : NO_ID;
    if (id == count)
        self->devices[id] = (device_state){0};
    return id == NO_ID ? NULL : &self->devices[id];
}

static void replace(char **text, const char *value) {
    g_free(*text);
    *text = g_strdup(value);
}

static const char *name_of(const answer *found) {
    return found->status == STATUS_MODEL    ? found->model
           : found->status == STATUS_FAMILY ? found->family
                                            : NULL;
}

static name_detail detail_of(const answer *found) {
    return found->status == STATUS_MODEL    ? TOLD_MODEL
           : found->status == STATUS_FAMILY ? TOLD_FAMILY
                                            : TOLD_NO_NAME;
}

bool detector_expect(change_detector *self, slice key, const answer *standing) {
    device_state *each = find_device(self, key);
    if (!each)
        return false;
    self->known += !each->is_known;
    each->is_known = true;
    if (each->told && detail_of(standing) > each->told)
        self->hooks.on_named(self->hooks.context, key);
    each->told = MAX(each->told, detail_of(standing));
    const char *name = name_of(standing);
    /* Rivals make a model doubtful before they are enough to report. */
    if (!name || !g_strcmp0(name, each->model) || (each->model && standing->status == STATUS_FAMILY))
        return true;
    if (each->model)
        replace(&each->reported, NULL);
    replace(&each->model, name);
    replace(&each->family, standing->family);
    each->recall_again_at = 0;
    return true;
}

static bool has_family_only(const device_state *each) {
    return !g_strcmp0(each->model, each->family);
}

static bool is_doubtful(const device_state *each, slice agent) {
    name_showing shown = agent_shows(agent, each->model);
    return shown == NAME_ABSENT || (shown == NAME_MAY_GO_ON && !has_family_only(each));
}

/* The method is slow beside the rest, so it sees a sighting only once, unless a rival is emerging. */
static bool queue_for_naming(change_detector *self, slice key, const device_state *state,
                             tacit_error **error) {
    sketch handsets;
    sketch_clear(&handsets);
    uint64_t records = 0;
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (const GList *link = state->recent.all.head; link; link = link->next) {
        recent_sighting *each = link->data;
        if (each->until <= state->cleared_until)
            break;
        if (each->is_doubtful) {
            sketch_merge(&handsets, &each->handsets);
            records += each->records;
            g_ptr_array_add(doubtful, each);
        }
    }
    if ((sketch_size(&handsets) ? sketch_size(&handsets) : records / RECORDS_A_HANDSET) <
        FEWEST_HANDSETS_TO_NAME)
        return true;
    device shown = {.key = key, .first_seen = NO_TIME, .last_seen = NO_TIME};
    bool ok = true;
    for (guint index = 0; ok && index < doubtful->len; index++) {
        const recent_sighting *each = doubtful->pdata[index];
        handset_set shown_by = {0};
        for (size_t code = 0, codes = sketch_size(&each->handsets); ok && code < codes; code++)
            ok = (handset_set_add(&shown_by, each->handsets.codes[code]) &&
                  handset_set_add(&shown.handsets, each->handsets.codes[code])) ||
                 fail_memory(error);
        ok = ok && evidence_add_sighting(self->to_name, key, each->kind, (slice){each->agent, each->size},
                                         each->records, &shown_by, error);
        handset_set_free(&shown_by);
    }
    ok = ok && evidence_add_device(self->to_name, &shown, error);
    handset_set_free(&shown.handsets);
    return ok;
}

static bool review_device(change_detector *self, const evidence_page *page, size_t index,
                          tacit_error **error) {
    const device *seen = &page->devices[index];
    device_state *each = find_device(self, seen->key);
    if (!each)
        return fail_memory(error);
    each->is_new = !each->is_known;
    each->is_known = true;
    each->records += seen->records;
    self->known += each->is_new;
    bool needs_name = each->is_new && self->names_new,
         ok = !needs_name || evidence_add_device(self->to_name, seen, error);
    self->bytes -= each->recent.bytes;
    for (const evidence_kind *kind = naming_kinds; kind < naming_kinds + G_N_ELEMENTS(naming_kinds); kind++) {
        sighting_list shown = page_sightings(page, index, *kind);
        for (size_t row = 0; ok && row < shown.count; row++) {
            const sighting *one = shown.items[row];
            slice text = shown.texts[one->text];
            if (needs_name)
                ok = evidence_add_sighting(self->to_name, seen->key, *kind, text, one->records,
                                           &one->shown_by, error);
            else if (each->model && text.size)
                ok = recent_traffic_add(&each->recent, self->until, *kind, text, one,
                                        is_doubtful(each, text)) ||
                     fail_memory(error);
        }
    }
    recent_traffic_trim(&each->recent, self->evicted);
    self->bytes += each->recent.bytes;
    return ok && (!each->model || queue_for_naming(self, seen->key, each, error));
}

static bool review_page(void *context, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        if (!review_device(context, page, index, error))
            return false;
    return true;
}

static void add_to_history(void *context, slice agent, uint64_t records, const sketch *handsets) {
    device_state *each = context;
    side chosen = agent_side(agent, each->model, *each->recalled_rival ? each->recalled_rival : NULL);
    /* Names that have stood in one agent are one device's, so such an agent speaks for the rival's past. */
    if (*each->recalled_rival && agent_side(agent, each->recalled_rival, each->model) == SIDE_MODEL)
        chosen = SIDE_RIVAL;
    each->recalled.records[chosen] += records;
    if (chosen == SIDE_MODEL)
        sketch_merge(&each->recalled.handsets, handsets);
}

static bool recall(change_detector *self, slice key, device_state *each, const char *rival,
                   const vote_count *recent, tacit_error **error) {
    if (each->records < each->recall_again_at && !g_strcmp0(rival, each->recalled_rival))
        return true;
    replace(&each->recalled_rival, rival);
    each->recalled = device_history_start();
    if (!self->hooks.recall(self->hooks.context, key, add_to_history, each, error))
        return false;
    uint64_t *records = each->recalled.records;
    each->recall_again_at = each->records + records[SIDE_NEITHER] + records[SIDE_MODEL] + records[SIDE_RIVAL];
    for (side part = SIDE_MODEL; part < SIDES; part++)
        records[part] -= MIN(records[part], recent->earlier_records[part]);
    return true;
}

static bool is_rival(const device_state *each, const answer *found) {
    const char *name = name_of(found);
    if (!name)
        return found->status == STATUS_MIXED && !each->reported;
    if (found->status == STATUS_FAMILY || has_family_only(each))
        return each->family && found->family && strcmp(each->family, found->family) != 0 && !each->reported;
    return !names_match(slice_of(name), slice_of(each->model), slice_of(found->brand ? found->brand : "")) &&
           !(each->reported && names_match(slice_of(name), slice_of(each->reported), SLICE("")));
}

static bool test_for_change(change_detector *self, const device *queued, const answer *found,
                            tacit_error **error) {
    device_state *each = find_device(self, queued->key);
    if (!each)
        return fail_memory(error);
    uint64_t cleared_before = each->cleared_until;
    each->cleared_until = self->until;
    if (!each->model || !is_rival(each, found))
        return true;
    const char *rival = name_of(found), *label = rival ? rival : "";
    vote_count recent = recent_traffic_vote(&each->recent, each->model, rival, self->until);
    if (!rival_is_notable(&recent, rival)) {
        if (rival && rival_is_emerging(&recent))
            each->cleared_until = cleared_before;
        return true;
    }
    if (!recall(self, queued->key, each, label, &recent, error))
        return false;
    if (change_is_significant(&recent, &each->recalled)) {
        replace(&each->reported, label);
        self->hooks.on_disagreement(self->hooks.context, queued->key, each->model, rival,
                                    rival_share(&recent), (uint64_t)recent.handsets[SIDE_RIVAL]);
    }
    return true;
}

static bool report_devices(change_detector *self, evidence *stage, const answers *found,
                           tacit_error **error) {
    size_t count, queued = 0;
    const device *devices = evidence_devices(stage, &count, error);
    for (size_t index = 0; devices && index < count; index++) {
        bool was_named = queued < found->count && slice_equal(found->devices[queued].key, devices[index].key);
        const answer *named = was_named ? &found->items[queued++] : NULL;
        device_state *each = &self->devices[dictionary_find(&self->keys, devices[index].key)];
        if (each->is_new && named)
            each->told = detail_of(named);
        if (each->is_new)
            self->hooks.on_new(self->hooks.context, &devices[index], named);
        else if (named && !test_for_change(self, &devices[index], named, error))
            return false;
    }
    return devices;
}

bool detector_review(change_detector *self, evidence *stage, uint64_t until, bool names_new,
                     tacit_error **error) {
    self->until = until;
    self->names_new = names_new;
    self->to_name = evidence_like(stage, self->method->memory / 8);
    answers found = {0};
    bool ok = evidence_read(stage, AGENTS_A_STAGE, self->method->threads, review_page, self, error) &&
              (!evidence_bytes(self->to_name) || recognize(self->to_name, self->method, &found, error)) &&
              report_devices(self, stage, &found, error);
    answers_free(&found);
    evidence_free(g_steal_pointer(&self->to_name));
    return ok;
}

void detector_evict(change_detector *self, uint64_t evicted) {
    self->evicted = evicted;
    for (device_state *each = self->devices; each < self->devices + self->keys.count; each++) {
        const recent_sighting *oldest = g_queue_peek_tail(&each->recent.all);
        if (!oldest || oldest->until > evicted)
            continue;
        self->bytes -= each->recent.bytes;
        recent_traffic_trim(&each->recent, evicted);
        self->bytes += each->recent.bytes;
    }
}

size_t detector_devices(const change_detector *self) {
    return self->known;
}

size_t detector_bytes(const change_detector *self) {
    return self->bytes;
}

void detector_save(const change_detector *self, buffer *out) {
    for (size_t id = 0; id < self->keys.count; id++)
        if (self->devices[id].reported)
            buffer_printf(out, "%s%c%s%c", self->keys.texts[id].data, 0, self->devices[id].reported, 0);
}

bool detector_restore(change_detector *self, slice saved) {
    while (saved.size) {
        device_state *each = find_device(self, slice_take(&saved, '\0'));
        slice rival = slice_take(&saved, '\0');
        if (!each)
            return false;
        g_free(each->reported);
        each->reported = g_strndup(rival.data, rival.size);
    }
    return true;
}

void detector_free(change_detector *self) {
    if (!self)
        return;
    for (size_t id = 0; id < self->keys.count; id++) {
        device_state *each = &self->devices[id];
        g_free(each->model);
        g_free(each->family);
        g_free(each->reported);
        g_free(each->recalled_rival);
        recent_traffic_free(&each->recent);
    }
    free(self->devices);
    dictionary_free(&self->keys);
    g_free(self);
}
