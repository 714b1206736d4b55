/* Picks the few agents that best show why each key has its answer. */
#include "base/dictionary.h"
#include "base/json_text.h"
#include "model/sketch.h"
#include "report/repository_page.h"
#include "store/sightings.h"

#include <math.h>

/* The busiest keys get more samples of each kind than the one that the others get. */
enum { BUSY_ROWS = 5000, BUSY_SAMPLES = 3, LONGEST_SAMPLE = 400 };

typedef struct sample {
    double handsets, records;
    size_t size;
    char text[LONGEST_SAMPLE + sizeof "…"];
} sample;

/* The agents of most handsets and then records, among the telling ones or among the others. */
typedef struct podium {
    sample best[BUSY_SAMPLES];
    size_t count;
    double records; /* of all such agents */
} podium;

typedef struct sampler {
    const census_row *row;
    size_t places;
    podium telling, others;
} sampler;

static void copy_agent(sample *into, slice agent) {
    const char *end = slice_end(agent);
    g_utf8_validate_len(agent.data, MIN(agent.size, LONGEST_SAMPLE), &end);
    into->size = (size_t)g_snprintf(into->text, sizeof into->text, "%.*s%s", (int)(end - agent.data),
                                    agent.data, end < slice_end(agent) ? "…" : "");
}

static bool differ_only_in_digits(const char *left, const char *right) {
    for (;; left++, right++) {
        while (g_ascii_isdigit(*left))
            left++;
        while (g_ascii_isdigit(*right))
            right++;
        if (*left != *right || !*left)
            return *left == *right;
    }
}

static bool outranks(const sample *one, const sample *other) {
    return one->handsets != other->handsets ? one->handsets > other->handsets : one->records > other->records;
}

/* With `is_varied`, versions of one app share a place. */
static void podium_enter(podium *self, size_t places, const sample *entrant, bool is_varied) {
    size_t place = 0;
    while (place < self->count &&
           !(is_varied && differ_only_in_digits(self->best[place].text, entrant->text)))
        place++;
    place = MIN(place, places - 1);
    if (place < self->count && !outranks(entrant, &self->best[place]))
        return;
    self->count = MAX(self->count, place + 1);
    for (; place && outranks(entrant, &self->best[place - 1]); place--)
        self->best[place] = self->best[place - 1];
    self->best[place] = *entrant;
}

static void consider(void *context, slice text, uint64_t records, const sketch *codes) {
    sampler *self = context;
    const census_row *row = self->row;
    g_autofree char *agent = g_strndup(text.data, text.size);
    sample entrant = {.records = (double)records};
    entrant.handsets = fmin(round(sketch_estimate(codes)), fmin(row->weights[BY_HANDSETS], entrant.records));
    copy_agent(&entrant, text);
    /* Those that name the model tell most and, without one, those that describe a platform in brackets. */
    podium *kind = strcasestr(agent, *row->model ? row->model : "(") ? &self->telling : &self->others;
    kind->records += entrant.records;
    /* Without a model, the digits may be just what tells its devices apart. */
    podium_enter(kind, self->places, &entrant, is_recognised(row));
}

static void add_samples(buffer *json, const podium *kind, dictionary *agents) {
    for (const sample *each = kind->best; each < kind->best + kind->count; each++) {
        uint32_t id = dictionary_add(agents, (slice){each->text, each->size});
        json->failed = json->failed || id == NO_ID;
        buffer_printf(json, ",[%u,%.0f,%.0f]", id, each->handsets, each->records);
    }
}

bool add_evidence(buffer *json, const census *all, size_t count, repository *store, tacit_error **error) {
    dictionary agents = {0};
    bool ok = true;
    buffer_printf(json, "\"rows\":[");
    for (size_t index = 0; ok && index < count; index++) {
        sampler self = {.row = &all->rows[index], .places = index < BUSY_ROWS ? BUSY_SAMPLES : 1};
        ok = device_sightings_read(store, slice_of(self.row->key), consider, &self, error);
        buffer_printf(json, "%s[%.0f", index ? "," : "", *self.row->model ? self.telling.records : 0);
        add_samples(json, &self.telling, &agents);
        add_samples(json, &self.others, &agents);
        buffer_add_char(json, ']');
    }
    buffer_printf(json, "],\"agents\":[");
    for (size_t id = 0; id < agents.count; id++) {
        buffer_add(json, id ? SLICE(",\n") : SLICE(""));
        json_add_string(json, agents.texts[id]);
    }
    buffer_add_char(json, ']');
    dictionary_free(&agents);
    return ok;
}
