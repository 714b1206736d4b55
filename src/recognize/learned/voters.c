/* A handset has one vote however much it sends, and a sample of them stands for a large TAC. Records whose
 * serials are masked have no handset, so stand-ins vote for them: the agents are laid along a line, each as
 * long as its weight, and the stand-ins are spaced evenly on it. */
#include "recognize/learned/voters.h"

#include <assert.h>
#include <math.h>

/* It grows more slowly than the records, as one chatty handset may be behind them all. */
static double masked_weight(const sighting *row) {
    return pow((double)row->records, 0.7);
}

static voter_set add_voter(handset_sample *self, handset_code code) {
    assert(self->count < MOST_VOTERS);
    self->codes[self->count++] = code;
    if (code != NO_HANDSET)
        self->voter_of[code] = (uint8_t)self->count;
    voter_set added = (voter_set)1 << (self->count - 1);
    self->masked |= code == NO_HANDSET ? added : 0;
    return added;
}

/* Stand-ins are to handsets as the masked records are to the others. */
static void add_stand_ins(handset_sample *self, sighting_list agents) {
    uint64_t records[2] = {0}, weight_in_256ths = 0; /* whole numbers add up alike in any order */
    size_t rows = 0;
    for (const sighting *const *row = agents.items; row < agents.items + agents.count; row++) {
        bool is_masked = sighting_is_masked(*row);
        records[is_masked] += (*row)->records;
        if (is_masked && agents.texts[(*row)->text].size) {
            weight_in_256ths += (uint64_t)(256 * masked_weight(*row));
            rows++;
        }
    }
    if (!records[true])
        return;
    double weight = (double)weight_in_256ths / 256;
    double fair = records[false] ? self->count * (double)records[true] / (double)records[false] : INFINITY;
    double count = fmax(1, ceil(fmin(fmin(fair, MOST_STAND_INS), fmin(weight, 4.0 * (double)rows))));
    self->stand_ins_a_weight = rows ? count / weight : 0;
    for (unsigned added = 0; added < count; added++)
        self->stand_ins |= add_voter(self, NO_HANDSET);
}

void sample_draw(handset_sample *self, const evidence_page *page, size_t index) {
    for (; self->count; self->count--)
        if (self->codes[self->count - 1] != NO_HANDSET)
            self->voter_of[self->codes[self->count - 1]] = 0;
    self->drawn = self->stand_ins = self->witnesses = self->masked = 0;
    self->next_stand_in = 0;
    handset_code codes[SAMPLED_HANDSETS];
    size_t count = device_draw(page, index, NULL, SAMPLED_HANDSETS, codes);
    for (size_t place = 0; place < count; place++)
        self->drawn |= add_voter(self, codes[place]);
    add_stand_ins(self, page_sightings(page, index, EVIDENCE_AGENT));
}

void sample_add_witnesses(handset_sample *self, const evidence_page *page, size_t index,
                          const handset_set *naming) {
    enum { MOST_WITNESSES = MOST_VOTERS - SAMPLED_HANDSETS - MOST_STAND_INS };
    handset_code codes[MOST_WITNESSES];
    size_t count = device_draw(page, index, naming, MOST_WITNESSES, codes);
    for (size_t place = 0; place < count; place++)
        if (!self->voter_of[codes[place]])
            self->witnesses |= add_voter(self, codes[place]);
}

voter_set sample_add_masked_witness(handset_sample *self) {
    voter_set added = self->count < MOST_VOTERS ? add_voter(self, NO_HANDSET) : 0;
    self->witnesses |= added;
    return added;
}

voter_set sample_voters(const handset_sample *self, const handset_set *shown_by) {
    voter_set voters = 0;
    if (shown_by->size > SAMPLED_HANDSETS) {
        for (voter_set rest = (self->drawn | self->witnesses) & ~self->masked; rest; rest &= rest - 1)
            voters |= handset_set_has(shown_by, self->codes[first_voter(rest)]) ? rest & -rest : 0;
        return voters;
    }
    unsigned from = 0;
    for (size_t place = 0; place < shown_by->size; place++) {
        handset_code code = handset_set_next(shown_by, from);
        voters |= self->voter_of[code] ? (voter_set)1 << (self->voter_of[code] - 1) : 0;
        from = code + 1U;
    }
    return voters;
}

voter_set sample_next_stand_ins(handset_sample *self, const sighting *row) {
    assert(self->stand_ins);
    long first = lround(self->next_stand_in);
    self->next_stand_in += masked_weight(row) * self->stand_ins_a_weight;
    long count = lround(self->next_stand_in) - first;
    return (((voter_set)1 << count) - 1) << first << first_voter(self->stand_ins) & self->stand_ins;
}
