#include "report/bulletin.h"

#include "report/charts.h"
#include "report/history.h"

static const struct {
    const char *member, *title, *meaning;
} kinds[BULLETINS] = {
    {"new", "New TACs", "Those first seen during this run"},
    {"disagreeing", "Disagreeing TACs", "Those whose recent traffic contradicted the stored model"},
};

void bulletin_add(bulletin *self, bulletin_kind kind, json_object *stage) {
    json_object *listed = json_object_object_get(stage, kinds[kind].member);
    self->is_used = self->is_used || json_object_is_type(listed, json_type_array);
    for (size_t index = 0; index < length_of(listed); index++) {
        size_t place = self->count++ % BULLETIN_ITEMS;
        json_object_put(self->items[place]);
        self->items[place] = json_object_get(json_object_array_get_idx(listed, index));
        self->stages[place] = member_number(stage, "stage");
    }
}

static const char *member_text(json_object *item, const char *name, const char *otherwise) {
    const char *text = json_object_get_string(json_object_object_get(item, name));
    return text ? text : otherwise;
}

static void add_item(buffer *out, bulletin_kind kind, json_object *item, double stage) {
    html_add(out, "<tr><td class='key'>%s<td><bdi>%s</bdi> ", member_text(item, "tac", ""),
             member_text(item, "model", "No model"));
    if (kind == BULLETIN_NEW)
        html_add(out, "<small>%s</small>", member_text(item, "brand", member_text(item, "family", "")));
    else
        html_add(out, "&rarr; <bdi>%s</bdi> <small>%s</small>",
                 member_text(item, "recent_model", "other models"),
                 figure_share(member_number(item, "share"), 1).text);
    html_add(out, "<td class='number'>%s\n", figure_count(stage).text);
}

void bulletin_write(buffer *out, const bulletin *self, bulletin_kind kind) {
    if (!self->is_used)
        return;
    html_begin_card(out, kinds[kind].member, kinds[kind].title, false);
    html_add(out, "<p>%s: %s.%s</p>", kinds[kind].meaning,
             self->count ? figure_count((double)self->count).text : "none",
             self->count > BULLETIN_ITEMS ? " These are the latest." : "");
    if (self->count) {
        html_add(out, "<table><thead><tr><th>TAC<th>Answer then<th class='number'>Stage</thead><tbody>\n");
        for (uint64_t back = 1; back <= MIN(self->count, BULLETIN_ITEMS); back++) {
            size_t place = (self->count - back) % BULLETIN_ITEMS;
            add_item(out, kind, self->items[place], self->stages[place]);
        }
        html_add(out, "</tbody></table>");
    }
    html_end_card(out);
}

void bulletin_free(bulletin *self) {
    for (size_t place = 0; place < BULLETIN_ITEMS; place++)
        json_object_put(self->items[place]);
}
