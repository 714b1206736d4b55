/* Clusters are followed by their centres, not their points, since two windows may have none in common.
 *
 * A cluster lives on as the new one that it is nearest to, if that is mutual and the step is short. It has
 * split when several new clusters are nearest to it, and their common mean is much nearer still than any of
 * them; a cluster that is only born nearby pulls that mean away instead. A merge is the same, backwards in
 * time. The largest part of a split or a merge carries the id on. */
#include "stream/cluster/lineage.h"

#include <inttypes.h>
#include <math.h>

#define NOBODY SIZE_MAX

/* Steps, squared. A short one is within half the way to the next cluster and within four radii. Weights of
 * terms change with the window and move every centre, so a direction of many coordinates need only keep a
 * cosine of 0.5. */
static const double SHARE_OF_WAY = 0.25, RADII = 16, TEXT_STEP = 1, TEXT_SPREAD = 0.5;
enum { MANY_COORDINATES = 32 };

/* The clusters of one of the two stages. */
typedef struct side {
    const centres *means;
    cluster_identity *clusters;
    double *lost;    /* of each direction's squared length, with the terms that have left the window */
    size_t *nearest; /* on the other side */
    size_t *partner; /* there, with the same id; or NOBODY */
    size_t *whole;   /* there, that it is a part of; or NOBODY */
} side;

static double gap(const side *left, size_t one, const side *right, size_t other) {
    return squared_gap(centre_row(left->means, one), centre_row(right->means, other),
                       left->means->dimensions) +
           left->lost[one] + right->lost[other];
}

static side side_new(const centres *means, size_t count, cluster_identity *clusters) {
    side self = {means, clusters, g_new0(double, count), g_new(size_t, 3 * count + 1), NULL, NULL};
    self.partner = self.nearest + count;
    self.whole = self.partner + count;
    for (size_t each = 0; each < count; each++) {
        self.nearest[each] = self.partner[each] = self.whole[each] = NOBODY;
        if (means->cosine)
            self.lost[each] = MAX(1 - squared_length(centre_row(means, each), means->dimensions), 0);
    }
    return self;
}

/* Most stages only nudge the centres, which spares comparing every two. */
static bool have_stayed(const side *old, const side *new) {
    bool stayed = old->means->count == new->means->count;
    for (size_t each = 0; stayed && each < new->means->count; each++)
        stayed = gap(old, each, new, each) <= old->clusters[each].spread / 100;
    for (size_t each = 0; stayed && each < new->means->count; each++)
        old->partner[each] = new->partner[each] = each;
    return stayed;
}

static size_t find_nearest(const side *from, size_t one, const side *among, double *least) {
    size_t nearest = NOBODY;
    *least = INFINITY;
    for (size_t other = 0; other < among->means->count; other++) {
        double each = from == among && other == one ? INFINITY : gap(from, one, among, other);
        if (each < *least) {
            *least = each;
            nearest = other;
        }
    }
    return nearest;
}

/* Directions whose points are nearly at right angles to them, as texts are. */
static bool is_like_text(const side *self, size_t cluster) {
    return self->means->cosine && self->means->dimensions >= MANY_COORDINATES &&
           self->clusters[cluster].spread > TEXT_SPREAD;
}

static bool is_short_step(const side *old, size_t from, const side *new, size_t to) {
    double step = gap(old, from, new, to), way;
    find_nearest(old, from, old, &way);
    double spread = MAX(old->clusters[from].spread, new->clusters[to].spread);
    if (is_like_text(old, from) || is_like_text(new, to))
        return step <= TEXT_STEP;
    return step <= MIN(SHARE_OF_WAY * way, RADII * spread) + 1e-12;
}

/* From a cluster to the common mean of some on the other side. */
static double gap_to_mean(const side *wholes, size_t whole, const side *parts, const size_t *some,
                          size_t count) {
    double size = 0, apart = 0, among = 0;
    for (size_t index = 0; index < count; index++) {
        double weight = (double)MAX(parts->clusters[some[index]].size, 1);
        size += weight;
        apart += weight * gap(wholes, whole, parts, some[index]);
        for (size_t other = 0; other < index; other++)
            among += weight * (double)MAX(parts->clusters[some[other]].size, 1) *
                     gap(parts, some[index], parts, some[other]);
    }
    apart /= size;
    among /= size * size;
    return wholes->means->cosine ? 2 - (2 - apart) / sqrt(MAX(1 - among, 1e-12)) : apart - among;
}

/* Adds parts, the most helpful first, while each brings their mean nearer by a tenth. */
static void find_parts(const side *wholes, size_t whole, const side *parts) {
    g_autofree size_t *some = g_new(size_t, parts->means->count);
    size_t candidates = 0, count = 0, largest = 0;
    for (size_t part = 0; part < parts->means->count; part++)
        /* A new topic may lodge in an unrelated cluster for a stage, which does not make it a part. */
        if (parts->nearest[part] == whole && parts->partner[part] == NOBODY &&
            (!is_like_text(wholes, whole) || gap(wholes, whole, parts, part) <= TEXT_STEP))
            some[candidates++] = part;
    double alone = INFINITY, together = INFINITY;
    for (; candidates > 1 && count < candidates; count++) {
        size_t best = NOBODY, held = some[count];
        double least = 0.9 * together;
        for (size_t index = count; index < candidates; index++) {
            some[count] = index == count ? held : some[index];
            double each = gap_to_mean(wholes, whole, parts, some, count + 1);
            best = each < least ? index : best;
            least = MIN(least, each);
        }
        some[count] = held;
        if (best == NOBODY)
            break;
        some[count] = some[best];
        some[best] = held;
        together = least;
        alone = count ? alone : least;
    }
    if (count < 2 || together > alone / 2)
        return;
    for (size_t index = 0; index < count; index++) {
        parts->whole[some[index]] = whole;
        largest = parts->clusters[some[index]].size > parts->clusters[some[largest]].size ? index : largest;
    }
    wholes->partner[whole] = some[largest];
    parts->partner[some[largest]] = whole;
}

static void relate(const side *old, const side *new) {
    double least;
    for (size_t each = 0; each < old->means->count; each++)
        old->nearest[each] = find_nearest(old, each, new, &least);
    for (size_t each = 0; each < new->means->count; each++)
        new->nearest[each] = find_nearest(new, each, old, &least);
    for (size_t each = 0; each < old->means->count; each++)
        find_parts(old, each, new);
    for (size_t each = 0; each < new->means->count; each++)
        if (new->partner[each] == NOBODY &&new->whole[each] == NOBODY)
            find_parts(new, each, old);
    for (size_t from = 0; from < old->means->count; from++) {
        size_t to = old->nearest[from];
        if (to != NOBODY && new->nearest[to] == from &&
            old->partner[from] == NOBODY &&new->partner[to] == NOBODY &&is_short_step(old, from, new, to)) {
            old->partner[from] = to;
            new->partner[to] = from;
        }
    }
}

/* The ids of the side's clusters whose entry in `relation` is `other`. */
static void add_ids(const side *self, const size_t *relation, size_t other, buffer *out) {
    buffer_add_char(out, '[');
    for (size_t each = 0, listed = 0; each < self->means->count; each++)
        if (relation[each] == other)
            buffer_printf(out, "%s%" PRIu64, listed++ ? "," : "", self->clusters[each].id);
    buffer_add_char(out, ']');
}

static void add_families(const side *wholes, const char *whole_name, const side *parts,
                         const char *parts_name, buffer *out) {
    buffer_add_char(out, '[');
    for (size_t each = 0, listed = 0; each < wholes->means->count; each++) {
        if (wholes->partner[each] == NOBODY || parts->whole[wholes->partner[each]] != each)
            continue;
        buffer_printf(out, "%s{\"%s\":%" PRIu64 ",\"%s\":", listed++ ? "," : "", whole_name,
                      wholes->clusters[each].id, parts_name);
        add_ids(parts, parts->whole, each, out);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

bool lineage_advance(lineage *self, const centres *before, const centres *after, cluster_identity *clusters,
                     buffer *out) {
    const centres none = {0};
    before = self->count ? before : &none;
    g_assert(before->count == self->count && (!self->count || before->dimensions == after->dimensions));
    side old = side_new(before, before->count, self->clusters), new = side_new(after, after->count, clusters);
    if (!have_stayed(&old, &new))
        relate(&old, &new);
    for (size_t each = 0; each < after->count; each++)
        clusters[each].id =
            new.partner[each] == NOBODY ? self->next_id++ : old.clusters[new.partner[each]].id;
    buffer_add(out, SLICE(",\"born\":"));
    add_ids(&new, new.partner, NOBODY, out);
    buffer_add(out, SLICE(",\"died\":"));
    add_ids(&old, old.partner, NOBODY, out);
    buffer_add(out, SLICE(",\"split\":"));
    add_families(&old, "from", &new, "into", out);
    buffer_add(out, SLICE(",\"merged\":"));
    add_families(&new, "into", &old, "from", out);
    g_free(old.lost);
    g_free(old.nearest);
    g_free(new.lost);
    g_free(new.nearest);
    g_free(self->clusters);
    self->clusters = clusters;
    self->count = after->count;
    return !out->failed;
}

uint64_t lineage_label(const lineage *self, size_t cluster) {
    return self->names_labels && cluster < self->count ? self->clusters[cluster].id : cluster;
}

void lineage_free(lineage *self) {
    g_free(self->clusters);
    *self = (lineage){0};
}
