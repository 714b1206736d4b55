#include "recognize/learned/voters.h"

#include <math.h>

enum { MOST_STAND_INS = MOST_VOTERS - 2 * SAMPLED_HANDSETS };

static bool is_masked(const sighting *row) {
    return row->handsets.codes[0] == NO_HANDSET;
}

float agent_weight(const sighting *row) {
    return sqrtf((float)row->records);
}

void electorate_init(electorate *self, const device *of, const sighting *const *rows, size_t row_count,
                     const sketch *witnesses) {
    *self = (electorate){0};
    for (handset_code code = handset_set_next(&of->handsets, 0);
         code != NO_HANDSET && self->code_count < SAMPLED_HANDSETS;
         code = handset_set_next(&of->handsets, code + 1U))
        self->codes[self->code_count++] = code;
    for (size_t index = 0; index < MIN(sketch_size(witnesses), SAMPLED_HANDSETS); index++)
        if (self->code_count && witnesses->codes[index] > self->codes[self->code_count - 1])
            self->codes[self->code_count++] = witnesses->codes[index];

    double masked = 0, known = 0, weight = 0;
    for (const sighting *const *row = rows; row < rows + row_count; row++) {
        *(is_masked(*row) ? &masked : &known) += (double)(*row)->records;
        weight += is_masked(*row) ? agent_weight(*row) : 0;
    }
    if (weight > 0) {
        double fair = known > 0 ? self->code_count * masked / known : MOST_STAND_INS;
        self->stand_ins = (unsigned)ceil(fmin(fmin(fair, MOST_STAND_INS), weight));
        self->stand_ins_a_weight = self->stand_ins / weight;
    }
}

voter_set electorate_voters(electorate *self, const sighting *row) {
    voter_set voters = 0;
    if (is_masked(row)) {
        double from = self->next_stand_in;
        self->next_stand_in += agent_weight(row) * self->stand_ins_a_weight;
        unsigned first = (unsigned)lround(from), end = (unsigned)lround(self->next_stand_in);
        for (unsigned place = first; self->stand_ins && place < MAX(end, first + 1); place++)
            voters |= (voter_set)1 << (self->code_count + MIN(place, self->stand_ins - 1));
        return voters;
    }
    const handset_code *code = row->handsets.codes, *end = code + SKETCH_SIZE;
    for (unsigned place = 0; place < self->code_count && code < end && *code != NO_HANDSET;) {
        handset_code own = self->codes[place];
        voters |= (voter_set)(own == *code) << place;
        place += own <= *code;
        code += *code <= own;
    }
    return voters;
}
