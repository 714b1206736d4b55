/* Keeps the promise that 99% of the answers with a confidence of 0.9 or more are right. */
#pragma once

#include "recognize/answers.h"

/* In a thin log, many answers rest on one record and are right 19 times in 20. Lowers the least sure of them
 * to just under 0.9, until the rest are expected to keep the promise. */
void assure_answers(answers *self);
