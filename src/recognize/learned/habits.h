/* How this network's phones and routers carry guests. It starts from rough guesses, and the traffic corrects
 * them. */
#pragma once

#include "recognize/learned/profile.h"

enum { MOST_GUESTS = 3, SIZE_CLASSES = 8 };

/* What one handset showed, supposing its device to be a certain phone, or a router. */
typedef struct scene {
    uint8_t activity : 2; /* as in profile */
    uint8_t computer : 1;
    uint8_t own_traffic : 1; /* never on a router */
    uint8_t guests : 2;      /* other phones */
} scene;

typedef struct habits {
    float scenes[2][ACTIVITIES][2][2][MOST_GUESTS + 1]; /* first by whether it is a router */
    float handsets[2][ACTIVITIES];
    /* Phones by their own size class, and by that of their model's other devices. */
    float phones[SIZE_CLASSES][SIZE_CLASSES], phones_of_size[SIZE_CLASSES];
    float phone_handsets[SIZE_CLASSES], all_phone_handsets; /* by the latter */
} habits;

void habits_add_scene(habits *self, bool is_router, scene seen);
float habits_chance(const habits *self, bool is_router, scene seen);

/* `usual` is the mean number of handsets on the model's other devices, or 0 when it has none. */
void habits_add_phone(habits *self, float handsets, float usual);
/* How much likelier such a model is to own a device of this size than to be its guest. Guests are mostly
 * popular models, while small TACs are mostly rare ones. */
float habits_owner_odds(const habits *self, float handsets, float usual);
