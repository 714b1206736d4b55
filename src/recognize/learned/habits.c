#include "recognize/learned/habits.h"

#include <math.h>

/* By computer, own traffic and guests. A phone seldom has guests, and a router usually has several. */
static const float GUESSES[2][2][2][MOST_GUESTS + 1] = {
    {{{0, 0.004F, 0.001F, 0.0003F}, {0.85F, 0.01F, 0.001F, 0.0003F}},
     {{0.01F, 0.004F, 0.001F, 0.0003F}, {0.05F, 0.03F, 0.003F, 0.001F}}},
    {{{0, 0.06F, 0.05F, 0.04F}}, {{0.1F, 0.12F, 0.2F, 0.18F}}},
};
static const float GUESS_WEIGHT = 20;

void habits_add_scene(habits *self, bool is_router, scene seen) {
    self->scenes[is_router][seen.activity][seen.computer][seen.own_traffic][seen.guests]++;
    self->handsets[is_router][seen.activity]++;
}

float habits_chance(const habits *self, bool is_router, scene seen) {
    float count = self->scenes[is_router][seen.activity][seen.computer][seen.own_traffic][seen.guests];
    return (count + GUESS_WEIGHT * GUESSES[is_router][seen.computer][seen.own_traffic][seen.guests]) /
           (self->handsets[is_router][seen.activity] + GUESS_WEIGHT);
}

/* 0, 1, 2 or 3, 4 to 7, and so on. */
static size_t size_class(float handsets) {
    return handsets > 0 ? MIN(SIZE_CLASSES - 1, g_bit_storage((gulong)lroundf(handsets))) : 0;
}

void habits_add_phone(habits *self, float handsets, float usual) {
    self->phones[size_class(handsets)][size_class(usual)]++;
    self->phones_of_size[size_class(handsets)]++;
    self->phone_handsets[size_class(usual)] += handsets;
    self->all_phone_handsets += handsets;
}

float habits_owner_odds(const habits *self, float handsets, float usual) {
    float as_guest =
        (self->phone_handsets[size_class(usual)] + 1) / (self->all_phone_handsets + SIZE_CLASSES);
    float as_owner = (self->phones[size_class(handsets)][size_class(usual)] + GUESS_WEIGHT * as_guest) /
                     (self->phones_of_size[size_class(handsets)] + GUESS_WEIGHT);
    return as_owner / as_guest;
}
