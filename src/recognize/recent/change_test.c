/* A one-sided beta-binomial test. The device's history gives a beta distribution for the share of its
 * handsets that show the rival, weighed by handsets and not by records, since one handset's records are not
 * independent. The recent handsets are the trials. A change must be both unlikely by chance and large, by its
 * odds ratio, so that a busy device's small shifts raise no alarm. */
#include "recognize/recent/change_test.h"

#include <math.h>

enum { FEWEST_RIVAL_HANDSETS = 5, FEWEST_MIXED_HANDSETS = 12, FEWEST_PAST_HANDSETS = 3, MOST_TRIALS = 200 };

static const double LEAST_SHARE = 1.0 / 3, LEAST_MIXED_SHARE = 0.9, LEAST_ODDS_RATIO = 10,
                    LARGEST_CHANCE = 1e-5;
/* In handsets. A TAC is one model, so before any evidence a rival is unlikely. */
static const double RIVAL_PRIOR = 0.02, MODEL_PRIOR = 0.5;

static double share_of(double rival, double model) {
    return rival > 0 ? rival / (rival + model) : 0;
}

double rival_share(const vote_count *recent) {
    return fmin(share_of(recent->handsets[SIDE_RIVAL], recent->handsets[SIDE_MODEL]),
                share_of((double)recent->records[SIDE_RIVAL], (double)recent->records[SIDE_MODEL]));
}

bool rival_is_notable(const vote_count *recent, bool rival_is_named) {
    return recent->handsets[SIDE_RIVAL] >= (rival_is_named ? FEWEST_RIVAL_HANDSETS : FEWEST_MIXED_HANDSETS) &&
           rival_share(recent) >= (rival_is_named ? LEAST_SHARE : LEAST_MIXED_SHARE);
}

bool rival_is_emerging(const vote_count *recent) {
    return 2 * recent->handsets[SIDE_RIVAL] >= FEWEST_RIVAL_HANDSETS &&
           2 * rival_share(recent) >= LEAST_SHARE;
}

/* The chance of `least` successes or more, by the beta-binomial distribution. */
static double upper_tail(int least, int trials, double alpha, double beta) {
    double log_chance = 0, tail = 0;
    for (int index = 0; index < trials; index++)
        log_chance += log((beta + index) / (alpha + beta + index));
    for (int count = 0; count < trials; count++) {
        log_chance += log((trials - count) * (alpha + count) / ((count + 1) * (beta + trials - count - 1)));
        tail += count + 1 >= least ? exp(log_chance) : 0;
    }
    return tail;
}

bool change_is_significant(const vote_count *recent, const device_history *before) {
    double share = rival_share(recent);
    double usual = share_of((double)before->records[SIDE_RIVAL], (double)before->records[SIDE_MODEL]);
    double witnesses = sketch_size(&before->handsets)
                           ? fmin(sketch_estimate(&before->handsets), (double)before->records[SIDE_MODEL])
                           : (double)before->records[SIDE_MODEL] / RECORDS_A_HANDSET;
    if (witnesses < FEWEST_PAST_HANDSETS || share * (1 - usual) < LEAST_ODDS_RATIO * usual * (1 - share))
        return false;
    int trials = (int)fmin(recent->handsets[SIDE_RIVAL] + recent->handsets[SIDE_MODEL], MOST_TRIALS);
    return upper_tail((int)lround(share * trials), trials, usual * witnesses + RIVAL_PRIOR,
                      (1 - usual) * witnesses + MODEL_PRIOR) < LARGEST_CHANCE;
}
