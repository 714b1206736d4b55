/* Gives one model the same spelling and brand on all its devices. */
#pragma once

#include "recognize/answers.h"

/* False when out of memory. */
bool unify_answers(answers *self);
