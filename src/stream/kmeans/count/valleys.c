/* Two groups are clusters of their own when their points, seen along the line through both means, are far
 * apart for their spread, or thin out between them. The halves of one cloud, of any shape, do neither.
 * Neighbours are tested nearest first, and joined while they plainly belong together. Then the doubtful pairs
 * are joined. But a wrong join makes a wide group that goes on to swallow its neighbours, so where there are
 * many groups, none is joined across a distance that is large for the usual group.
 *
 * Each point is placed as if it had not helped to make its own mean. Otherwise, with more coordinates than
 * points, any two groups would look apart. */
#include "stream/kmeans/count/valleys.h"

#include <math.h>

enum { NEIGHBOURS = 4, MANY_GROUPS = 6, BINS = 24, SMALL_GROUP = 8, GRAIN_POINTS = 256, NONE = -1 };

typedef struct standard {
    /* Half the distance between the means, in standard deviations of the wider group: 1.3 for the halves of a
     * normal cloud and 1.7 for those of an even one. Few points need `doubt` over the root of their number
     * more.
     */
    double distance, doubt;
    /* The valley's density over that of the lower peak, and their difference in standard errors. */
    double depth, errors;
} standard;

/* Known clusters stay apart in a doubtful case, which so doesn't change at every stage. */
static const standard SURELY = {2, 5.5, 0.55, 3.7}, PERHAPS = {1.85, 0, 0.8, 2};

/* The longest doubtful join among many groups, in the usual standard deviation. */
static const double LONGEST_JOIN = 5;

typedef struct group {
    size_t size;
    int first, last; /* of its points, which are linked */
    size_t parent;   /* itself, or a group that it has joined */
    bool is_known;
} group;

typedef struct joining {
    centres *means;
    group *groups;
    point *points;
    int *next;
    double *places; /* along the line, of the points of the two groups on test */
} joining;

static int ascending(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) - (*(const float *)left < *(const float *)right);
}

/* The step to which a coordinate was rounded, if it has a run of values that far apart; else 0. */
static float find_grain(const point_queue *points, size_t coordinate) {
    float values[GRAIN_POINTS], least = INFINITY;
    size_t count = MIN(points->count, GRAIN_POINTS), gaps = 0, least_gaps = 0;
    for (size_t index = 0; index < count; index++)
        values[index] = points_at(points, index * points->count / count).values[coordinate];
    qsort(values, count, sizeof *values, ascending);
    for (size_t index = 1; index < count; index++) {
        float gap = values[index] - values[index - 1];
        least_gaps = gap > 0 && gap < 0.9f * least ? 0 : least_gaps;
        least = gap > 0 ? MIN(least, gap) : least;
        gaps += gap > 0;
        least_gaps += gap > 0 && gap < 1.1f * least;
    }
    return least_gaps >= 3 && 3 * least_gaps > gaps ? least : 0;
}

/* Rounded values, such as counts, have a valley between every two. Each is spread over its step instead. */
static void undo_rounding(point_queue *points) {
    uint64_t noise = 1;
    for (size_t coordinate = 0; coordinate < points->dimensions; coordinate++) {
        float grain = find_grain(points, coordinate);
        for (size_t index = 0; grain > 0 && index < points->block_count; index++) {
            point_block *block = points->blocks[index];
            for (size_t row = 0; row < block->count; row++) {
                noise = noise * 6364136223846793005u + 1442695040888963407u;
                block->values[row * block->width + coordinate] +=
                    grain * ((float)(noise >> 40) * 0x1p-24f - 0.5f);
            }
        }
    }
}

bool valleys_sample(subset *sample, const lloyd *whole, const size_t *places, size_t count) {
    if (!subset_take(sample, whole, places, count, 0))
        return false;
    sample->state.means.cosine = false;
    /* With more coordinates, the line through two means crosses the steps of many, which then blur. */
    if (!whole->means.cosine && sample->points.dimensions <= 8 && !sample->points.has_bits &&
        !sample->to_window)
        undo_rounding(&sample->points);
    return true;
}

typedef struct spread {
    double mean, variance;
    double own_distance; /* squared, and on average */
} spread;

/* Stores, for each point of a group, `sign` times how much further it is from its own mean than from the
 * other. */
static spread project(const joining *self, size_t own, size_t other, double sign, double *places) {
    const double *near = centre_row(self->means, own), *far = centre_row(self->means, other);
    double near_length = squared_length(near, self->means->dimensions),
           far_length = squared_length(far, self->means->dimensions);
    double size = (double)self->groups[own].size,
           without = size > 1 ? size * size / (size - 1) / (size - 1) : 1;
    spread found = {0};
    size_t count = 0;
    for (int each = self->groups[own].first; each != NONE; each = self->next[each]) {
        double distance = without * squared_distance(self->points[each], near, near_length);
        found.own_distance += distance / size;
        places[count] = sign * (distance - squared_distance(self->points[each], far, far_length));
        found.mean += places[count++] / size;
    }
    for (size_t index = 0; count > 1 && index < count; index++)
        found.variance += (places[index] - found.mean) * (places[index] - found.mean) / (size - 1);
    return found;
}

static double count_around(const size_t *bins, int middle, int reach) {
    size_t count = 0;
    for (int bin = middle - reach; bin < middle + reach; bin++)
        count += bins[bin];
    return (double)count;
}

static bool has_valley(const double *places, size_t count, double from, double to, standard needed) {
    size_t all_bins[2 * BINS] = {0}, *bins = all_bins + BINS / 2;
    for (size_t index = 0; index < count; index++) {
        double bin = BINS * ((places[index] - from) / (to - from) + 0.5);
        if (bin >= 0 && bin < 2 * BINS)
            all_bins[(size_t)bin]++;
    }
    for (int reach = BINS / 12; reach <= BINS / 6; reach *= 2) {
        for (int middle = BINS / 4; middle <= 3 * BINS / 4; middle += BINS / 8) {
            double before = 0, after = 0;
            for (int place = -reach; place <= BINS + reach; place += reach)
                if (place != middle) {
                    double *side = place < middle ? &before : &after;
                    *side = MAX(*side, count_around(bins, place, reach));
                }
            double valley = count_around(bins, middle, reach), peak = MIN(before, after);
            if (valley < needed.depth * peak && peak - valley > needed.errors * sqrt(peak + valley))
                return true;
        }
    }
    return false;
}

/* Two groups along the line through their means, by the difference of their squared distances to both. */
typedef struct pairing {
    double from, to, deviation;
    size_t count;
} pairing;

static pairing pair_up(const joining *self, size_t left, size_t right) {
    size_t first = self->groups[left].size, second = self->groups[right].size;
    spread lower = project(self, left, right, 1, self->places),
           upper = project(self, right, left, -1, self->places + first);
    /* A lone point has no mean without it, and is taken to be as far from it as two of the others are apart.
     */
    return (pairing){lower.mean + (first == 1 ? 2 * upper.own_distance : 0),
                     upper.mean - (second == 1 ? 2 * lower.own_distance : 0),
                     sqrt(MAX(lower.variance, upper.variance)), first + second};
}

static double distance_of(pairing pair) {
    return sqrt(MAX(pair.to - pair.from, 0) / 2);
}

static bool are_apart(const joining *self, size_t left, size_t right, standard needed, double longest) {
    pairing pair = pair_up(self, left, right);
    double gap = pair.to - pair.from;
    /* Less than this is the rounding of identical points. */
    return gap > 1e-12 * squared_length(centre_row(self->means, left), self->means->dimensions) &&
           (distance_of(pair) > longest ||
            gap / 2 > pair.deviation * (needed.distance + needed.doubt / sqrt((double)pair.count)) ||
            has_valley(self->places, pair.count, pair.from, pair.to, needed));
}

static void join(joining *self, size_t kept, size_t gone) {
    group *into = &self->groups[kept], *from = &self->groups[gone];
    double share = (double)from->size / (double)(into->size + from->size),
           *mean = centre_row(self->means, kept);
    for (size_t index = 0; index < self->means->dimensions; index++)
        mean[index] += share * (centre_row(self->means, gone)[index] - mean[index]);
    self->next[into->last] = from->first;
    *into = (group){into->size + from->size, into->first, from->last, kept, into->is_known || from->is_known};
    *from = (group){.parent = kept};
}

static size_t root_of(const joining *self, size_t piece) {
    while (self->groups[piece].parent != piece)
        piece = self->groups[piece].parent;
    return piece;
}

typedef struct edge {
    double gap;
    size_t left, right;
} edge;

static int nearest_first(const void *left_address, const void *right_address) {
    const edge *left = left_address, *right = right_address;
    return left->gap != right->gap     ? (left->gap > right->gap ? 1 : -1)
           : left->left != right->left ? (left->left > right->left ? 1 : -1)
                                       : (left->right > right->right) - (left->right < right->right);
}

/* From each group to its nearest few. `edges` has room for one group's edges to all the others beyond those.
 */
static size_t list_edges(const joining *self, edge *edges) {
    const centres *means = self->means;
    size_t count = 0;
    for (size_t left = 0; left < means->count; left++) {
        size_t own = 0;
        for (size_t right = 0; self->groups[left].size && right < means->count; right++)
            if (right != left && self->groups[right].size)
                edges[count + own++] =
                    (edge){squared_gap(centre_row(means, left), centre_row(means, right), means->dimensions),
                           MIN(left, right), MAX(left, right)};
        qsort(edges + count, own, sizeof *edges, nearest_first);
        count += MIN(own, NEIGHBOURS);
    }
    qsort(edges, count, sizeof *edges, nearest_first);
    size_t distinct = 0;
    for (size_t index = 0; index < count; index++)
        if (!distinct || nearest_first(edges + distinct - 1, edges + index))
            edges[distinct++] = edges[index];
    return distinct;
}

/* That of the group of a point taken at random. */
static size_t usual_size(const joining *self) {
    size_t points = 0, squares = 0;
    for (const group *each = self->groups; each < self->groups + self->means->count; each++) {
        points += each->size;
        squares += each->size * each->size;
    }
    return squares / MAX(points, 1);
}

/* The median over neighbours, or infinite among few groups. Strays don't count. */
static double usual_deviation(const joining *self, const edge *edges, size_t count, size_t stray) {
    g_autofree float *deviations = g_new(float, count + 1);
    size_t groups = 0, found = 0;
    for (size_t piece = 0; piece < self->means->count; piece++)
        groups += self->groups[piece].size > stray;
    for (const edge *each = edges; groups >= MANY_GROUPS && each < edges + count; each++) {
        if (MIN(self->groups[each->left].size, self->groups[each->right].size) <= stray)
            continue;
        pairing pair = pair_up(self, each->left, each->right);
        if (distance_of(pair) > 0)
            deviations[found++] = (float)(pair.deviation / distance_of(pair) / 2);
    }
    qsort(deviations, found, sizeof *deviations, ascending);
    return found ? deviations[found / 2] : INFINITY;
}

static void join_neighbours(joining *self, bool doubtful_too) {
    g_autofree edge *edges = g_new(edge, (NEIGHBOURS + 1) * self->means->count);
    size_t count = list_edges(self, edges), stray = usual_size(self) / 3;
    double longest = doubtful_too ? LONGEST_JOIN * usual_deviation(self, edges, count, stray) : INFINITY;
    for (bool changed = true; changed; count = changed ? list_edges(self, edges) : 0) {
        changed = false;
        for (const edge *each = edges; each < edges + count; each++) {
            size_t left = root_of(self, each->left), right = root_of(self, each->right);
            const group *first = &self->groups[left], *second = &self->groups[right];
            if (left == right || (doubtful_too && first->is_known && second->is_known) ||
                are_apart(self, left, right, doubtful_too ? SURELY : PERHAPS,
                          MIN(first->size, second->size) > stray ? longest : INFINITY))
                continue;
            join(self, MIN(left, right), MAX(left, right));
            changed = true;
        }
    }
}

static void link_points(joining *self, const point_queue *points, size_t known) {
    for (size_t piece = 0; piece < self->means->count; piece++)
        self->groups[piece] = (group){0, NONE, NONE, piece, piece < known};
    int number = 0;
    for (size_t index = 0; index < points->block_count; index++)
        for (size_t row = 0; row < points->blocks[index]->count; row++, number++) {
            group *own = &self->groups[points->blocks[index]->labels[row]];
            self->points[number] = block_point(points->blocks[index], row);
            self->next[number] = own->first;
            own->first = number;
            own->last = own->size++ ? own->last : number;
        }
}

/* A few stray points are no new cluster, unless the others are as small. */
static bool keep_clusters(const joining *self, size_t known, centres *found) {
    size_t pieces = self->means->count, usual = usual_size(self), still_known = 0, count = 0;
    g_autofree uint64_t *sizes = g_new(uint64_t, pieces);
    for (size_t piece = 0; piece < pieces; piece++) {
        const group *each = &self->groups[piece];
        bool stays = each->is_known || each->size >= SMALL_GROUP || 3 * each->size >= usual;
        sizes[piece] = stays ? each->size : 0;
        count += sizes[piece] > 0;
        still_known += sizes[piece] && each->is_known;
    }
    if (count == known && still_known == known)
        return true;
    if (!centres_copy(found, self->means))
        return false;
    centres_drop_empty(found, sizes);
    return true;
}

bool valleys_join(subset *sample, size_t known, centres *found) {
    size_t count = sample->points.count;
    g_autofree group *groups = g_new(group, sample->state.means.count);
    g_autofree point *points = g_try_new(point, count);
    g_autofree int *next = g_try_new(int, count);
    g_autofree double *places = g_try_new(double, count);
    if (!points || !next || !places)
        return false;
    joining self = {&sample->state.means, groups, points, next, places};
    link_points(&self, &sample->points, known);
    join_neighbours(&self, false);
    join_neighbours(&self, true);
    return keep_clusters(&self, known, found);
}
