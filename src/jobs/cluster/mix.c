#include "jobs/cluster/mix.h"

#include "base/json_text.h"

enum { SHOWN_MODELS = 10 };

/* A model or, for the handsets that have none, a family or nothing. */
typedef struct kind {
    const char **cells; /* of its first TAC */
    size_t everywhere, here;
} kind;

bool model_mix_add(model_mix *self, slice tac) {
    if (!self->kinds) {
        self->kinds = g_array_new(FALSE, FALSE, sizeof(kind));
        self->models = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    }
    const char **cells = devices_row(self->devices, devices_find(self->devices, tac));
    g_autofree char *name =
        g_strconcat(cells[COLUMN_MODEL], "\n", *cells[COLUMN_MODEL] ? "" : cells[COLUMN_FAMILY], NULL);
    uint32_t id = dictionary_add(&self->names, slice_of(name));
    if (id == NO_ID)
        return false;
    if (id == self->kinds->len)
        g_array_append_vals(self->kinds, &(kind){cells, 0, 0}, 1);
    g_array_index(self->kinds, kind, id).everywhere++;
    g_array_append_val(self->models, id);
    return true;
}

static int commonest_first(const void *left_address, const void *right_address) {
    const kind *left = left_address, *right = right_address;
    if (left->here != right->here)
        return left->here > right->here ? -1 : 1;
    int order = strcmp(left->cells[COLUMN_MODEL], right->cells[COLUMN_MODEL]);
    return order ? order : strcmp(left->cells[COLUMN_FAMILY], right->cells[COLUMN_FAMILY]);
}

static void add_kind(const kind *each, double share, double usual_share, buffer *out) {
    json_add_text_member(out, "{\"model\":", each->cells[COLUMN_MODEL]);
    json_add_text_member(out, ",\"brand\":", *each->cells[COLUMN_MODEL] ? each->cells[COLUMN_BRAND] : NULL);
    json_add_text_member(out, ",\"family\":", each->cells[COLUMN_FAMILY]);
    buffer_printf(out, ",\"handsets\":%zu,\"share\":", each->here);
    json_add_number(out, share, 4);
    buffer_add(out, SLICE(",\"lift\":"));
    json_add_number(out, share / usual_share, 3);
    buffer_add_char(out, '}');
}

void model_mix_describe(void *mix, size_t cluster, buffer *out) {
    const model_mix *self = mix;
    g_autoptr(GArray) kinds = g_array_copy(self->kinds);
    size_t size = 0;
    for (guint place = 0; place < self->models->len; place++)
        if (clusterer_label(self->kmeans, place) == cluster) {
            g_array_index(kinds, kind, g_array_index(self->models, uint32_t, place)).here++;
            size++;
        }
    g_array_sort(kinds, commonest_first);
    size_t others = size;
    buffer_add(out, SLICE(",\"models\":["));
    for (guint rank = 0; rank < MIN(kinds->len, SHOWN_MODELS) && others; rank++) {
        const kind *each = &g_array_index(kinds, kind, rank);
        buffer_add(out, rank ? SLICE(",") : SLICE(""));
        add_kind(each, (double)each->here / (double)size, (double)each->everywhere / self->models->len, out);
        others -= each->here;
    }
    buffer_printf(out, "],\"other_handsets\":%zu", others);
}

void model_mix_free(model_mix *self) {
    dictionary_free(&self->names);
    g_clear_pointer(&self->kinds, g_array_unref);
    g_clear_pointer(&self->models, g_array_unref);
}
