/* The method names the recent traffic that doesn't show a device's model; dissent.c then judges that name. */
#include "recognize/recent/lookout.h"

#include "base/error.h"
#include "recognize/learned/names.h"
#include "recognize/recent/dissent.h"

enum { AGENTS_A_STAGE = 48, HANDSETS_A_TRIAL = 3 };

typedef struct watched {
    char *model, *family; /* the standing answer; `model` is the family when only that is known */
    char *reported;       /* the rival of the last report, "" for many; or NULL */
    bool is_known, is_new;
    glimpses recent;
    uint64_t records;       /* in this run */
    uint64_t cleared_until; /* the glimpses up to this row were tried, and left no doubt */

    /* The history that was last read, for one rival, is used until the device's records have doubled. */
    char *recalled_rival;
    past recalled;
    uint64_t recall_again_at;
} watched;

struct lookout {
    const method_settings *method;
    lookout_hooks hooks;
    dictionary keys;
    watched *devices; /* by the id of their key */
    size_t capacity, known, bytes;
    uint64_t evicted, until;
    evidence *trial; /* what this review asks the method about */
    bool names_newcomers;
};

lookout *lookout_new(const method_settings *method, lookout_hooks hooks) {
    lookout *self = g_new(lookout, 1);
    *self = (lookout){.method = method, .hooks = hooks};
    return self;
}

static watched *find_device(lookout *self, slice key) {
    size_t count = self->keys.count;
    uint32_t id =
        RESERVE(self->devices, self->capacity, count + 1) ? dictionary_add(&self->keys, key) : NO_ID;
    if (id == count)
        self->devices[id] = (watched){0};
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

bool lookout_expect(lookout *self, slice key, const answer *standing) {
    watched *each = find_device(self, key);
    if (!each)
        return false;
    self->known += !each->is_known;
    each->is_known = true;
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

static bool has_family_only(const watched *each) {
    return !g_strcmp0(each->model, each->family);
}

static bool is_doubtful(const watched *each, slice agent) {
    name_showing shown = agent_shows(agent, each->model);
    return shown == NAME_ABSENT || (shown == NAME_MAY_GO_ON && !has_family_only(each));
}

/* The method is slow beside the rest, so it sees a glimpse only once unless a rival is stirring. */
static bool put_on_trial(lookout *self, slice key, const watched *suspect, tacit_error **error) {
    sketch handsets;
    sketch_clear(&handsets);
    uint64_t records = 0;
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (const GList *link = suspect->recent.all.head; link; link = link->next) {
        glimpse *each = link->data;
        if (each->until <= suspect->cleared_until)
            break;
        if (each->is_doubtful) {
            sketch_merge(&handsets, &each->handsets);
            records += each->records;
            g_ptr_array_add(doubtful, each);
        }
    }
    if ((sketch_size(&handsets) ? sketch_size(&handsets) : records / RECORDS_A_HANDSET) < HANDSETS_A_TRIAL)
        return true;
    device shown = {.key = key, .first_seen = NO_TIME, .last_seen = NO_TIME};
    bool ok = true;
    for (guint index = 0; ok && index < doubtful->len; index++) {
        const glimpse *each = doubtful->pdata[index];
        ok = evidence_add(self->trial, key, (slice){each->agent, each->size}, each->records, &each->handsets,
                          error);
        for (size_t code = 0, codes = sketch_size(&each->handsets); ok && code < codes; code++)
            ok = handset_set_add(&shown.handsets, each->handsets.codes[code]) || fail_memory(error);
    }
    ok = ok && evidence_add_device(self->trial, &shown, error);
    handset_set_free(&shown.handsets);
    return ok;
}

static bool review_device(lookout *self, const evidence_page *page, size_t index, tacit_error **error) {
    const device *seen = &page->devices[index];
    watched *each = find_device(self, seen->key);
    if (!each)
        return fail_memory(error);
    each->is_new = !each->is_known;
    each->is_known = true;
    each->records += seen->records;
    self->known += each->is_new;
    bool is_tried = each->is_new && self->names_newcomers,
         ok = !is_tried || evidence_add_device(self->trial, seen, error);
    self->bytes -= each->recent.bytes;
    for (size_t row = page->starts[index]; ok && row < page->starts[index + 1]; row++) {
        const sighting *one = page->sightings[row];
        slice agent = page->agents[one->agent];
        if (is_tried)
            ok = evidence_add(self->trial, seen->key, agent, one->records, &one->handsets, error);
        else if (each->model)
            ok = glimpses_add(&each->recent, self->until, agent, one, is_doubtful(each, agent)) ||
                 fail_memory(error);
    }
    glimpses_trim(&each->recent, self->evicted);
    self->bytes += each->recent.bytes;
    return ok && (!each->model || put_on_trial(self, seen->key, each, error));
}

static bool review_page(void *context, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        if (!review_device(context, page, index, error))
            return false;
    return true;
}

static void add_to_past(void *context, slice agent, uint64_t records, const sketch *handsets) {
    watched *each = context;
    side chosen = agent_side(agent, each->model, *each->recalled_rival ? each->recalled_rival : NULL);
    /* Names that have stood in one agent are one device's, so such an agent speaks for the rival's past. */
    if (*each->recalled_rival && agent_side(agent, each->recalled_rival, each->model) == SIDE_MODEL)
        chosen = SIDE_RIVAL;
    each->recalled.records[chosen] += records;
    if (chosen == SIDE_MODEL)
        sketch_merge(&each->recalled.handsets, handsets);
}

static bool recall(lookout *self, slice key, watched *each, const char *rival, const poll_result *recent,
                   tacit_error **error) {
    if (each->records < each->recall_again_at && !g_strcmp0(rival, each->recalled_rival))
        return true;
    replace(&each->recalled_rival, rival);
    each->recalled = past_start();
    if (!self->hooks.recall(self->hooks.context, key, add_to_past, each, error))
        return false;
    uint64_t *records = each->recalled.records;
    each->recall_again_at = each->records + records[SIDE_NEITHER] + records[SIDE_MODEL] + records[SIDE_RIVAL];
    for (side part = SIDE_MODEL; part < SIDES; part++)
        records[part] -= MIN(records[part], recent->earlier_records[part]);
    return true;
}

static bool is_rival(const watched *each, const answer *found) {
    const char *name = name_of(found);
    if (!name)
        return found->status == STATUS_MIXED && !each->reported;
    if (found->status == STATUS_FAMILY || has_family_only(each))
        return each->family && found->family && strcmp(each->family, found->family) != 0 && !each->reported;
    return !names_match(slice_of(name), slice_of(each->model), slice_of(found->brand ? found->brand : "")) &&
           !(each->reported && names_match(slice_of(name), slice_of(each->reported), SLICE("")));
}

static bool judge(lookout *self, const device *tried, const answer *found, tacit_error **error) {
    watched *each = find_device(self, tried->key);
    if (!each)
        return fail_memory(error);
    uint64_t cleared_before = each->cleared_until;
    each->cleared_until = self->until;
    if (!each->model || !is_rival(each, found))
        return true;
    const char *rival = name_of(found), *label = rival ? rival : "";
    poll_result recent = glimpses_poll(&each->recent, each->model, rival, self->until);
    if (!dissent_is_notable(&recent, rival)) {
        if (rival && dissent_is_stirring(&recent))
            each->cleared_until = cleared_before;
        return true;
    }
    if (!recall(self, tried->key, each, label, &recent, error))
        return false;
    if (dissent_is_significant(&recent, &each->recalled)) {
        replace(&each->reported, label);
        self->hooks.on_dissent(self->hooks.context, tried->key, each->model, rival, dissent_share(&recent),
                               (uint64_t)recent.handsets[SIDE_RIVAL]);
    }
    return true;
}

static bool give_verdicts(lookout *self, evidence *stage, const answers *found, tacit_error **error) {
    size_t count, tried = 0;
    const device *devices = evidence_devices(stage, &count, error);
    for (size_t index = 0; devices && index < count; index++) {
        bool was_tried = tried < found->count && slice_equal(found->devices[tried].key, devices[index].key);
        const answer *verdict = was_tried ? &found->items[tried++] : NULL;
        if (self->devices[dictionary_find(&self->keys, devices[index].key)].is_new)
            self->hooks.on_new(self->hooks.context, &devices[index], verdict);
        else if (verdict && !judge(self, &devices[index], verdict, error))
            return false;
    }
    return devices;
}

bool lookout_review(lookout *self, evidence *stage, uint64_t until, bool names_newcomers,
                    tacit_error **error) {
    self->until = until;
    self->names_newcomers = names_newcomers;
    self->trial = evidence_new(self->method->memory / 8);
    answers found = {0};
    bool ok = evidence_read(stage, AGENTS_A_STAGE, self->method->threads, review_page, self, error) &&
              (!evidence_bytes(self->trial) || recognize(self->trial, self->method, &found, error)) &&
              give_verdicts(self, stage, &found, error);
    answers_free(&found);
    evidence_free(g_steal_pointer(&self->trial));
    return ok;
}

void lookout_evict(lookout *self, uint64_t evicted) {
    self->evicted = evicted;
    for (watched *each = self->devices; each < self->devices + self->keys.count; each++) {
        const glimpse *oldest = g_queue_peek_tail(&each->recent.all);
        if (!oldest || oldest->until > evicted)
            continue;
        self->bytes -= each->recent.bytes;
        glimpses_trim(&each->recent, evicted);
        self->bytes += each->recent.bytes;
    }
}

size_t lookout_devices(const lookout *self) {
    return self->known;
}

size_t lookout_bytes(const lookout *self) {
    return self->bytes;
}

void lookout_save(const lookout *self, buffer *out) {
    for (size_t id = 0; id < self->keys.count; id++)
        if (self->devices[id].reported)
            buffer_printf(out, "%s%c%s%c", self->keys.texts[id].data, 0, self->devices[id].reported, 0);
}

bool lookout_restore(lookout *self, slice saved) {
    while (saved.size) {
        watched *each = find_device(self, slice_take(&saved, '\0'));
        slice rival = slice_take(&saved, '\0');
        if (!each)
            return false;
        g_free(each->reported);
        each->reported = g_strndup(rival.data, rival.size);
    }
    return true;
}

void lookout_free(lookout *self) {
    if (!self)
        return;
    for (size_t id = 0; id < self->keys.count; id++) {
        watched *each = &self->devices[id];
        g_free(each->model);
        g_free(each->family);
        g_free(each->reported);
        g_free(each->recalled_rival);
        glimpses_free(&each->recent);
    }
    free(self->devices);
    dictionary_free(&self->keys);
    g_free(self);
}
