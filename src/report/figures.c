#include "report/figures.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

display_unit unit_for(double value, measure kind) {
    static const struct {
        measure kind;
        double from;
        display_unit unit;
    } units[] = {
        {MEASURE_SHARE, 0, {0.01, "%"}},       {MEASURE_SECONDS, 172800, {86400, " d"}},
        {MEASURE_SECONDS, 7200, {3600, " h"}}, {MEASURE_SECONDS, 180, {60, " min"}},
        {MEASURE_SECONDS, 1, {1, " s"}},       {MEASURE_SECONDS, 0, {1e-3, " ms"}},
        {MEASURE_NUMBER, 1e15, {1, ""}},       {MEASURE_NUMBER, 1e12, {1e12, " tn"}},
        {MEASURE_NUMBER, 1e9, {1e9, " bn"}},   {MEASURE_NUMBER, 1e6, {1e6, " M"}},
        {MEASURE_NUMBER, 1e4, {1e3, " k"}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++)
        if (units[index].kind == kind && fabs(value) >= units[index].from)
            return units[index].unit;
    return (display_unit){1, ""};
}

figure figure_in(double value, display_unit unit) {
    double shown = value / unit.size;
    if (!isfinite(shown))
        return (figure){"?"};
    figure out = figure_count(shown);
    if (!(shown >= 999.5 && shown < 1e12))
        g_ascii_formatd(out.text, sizeof out.text, "%.3g", shown);
    g_strlcat(out.text, unit.suffix, sizeof out.text);
    return out;
}

figure figure_short(double value, measure kind) {
    return figure_in(value, unit_for(value, kind));
}

figure figure_count(double count) {
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%.0f", fmin(fmax(count, 0), 1e19));
    figure out = {""};
    for (int from = 0, to = 0; from < size; from++) {
        if (from && (size - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

figure figure_share(double part, double whole) {
    if (!(part > 0 && whole > 0))
        return (figure){"0%"};
    if (part >= whole)
        return (figure){"100%"};
    long tenths = lround(1000 * part / whole);
    if (tenths < 1 || tenths > 999)
        return tenths ? (figure){">99.9%"} : (figure){"<0.1%"};
    figure out;
    snprintf(out.text, sizeof out.text, "%ld.%ld%%", tenths / 10, tenths % 10);
    return out;
}

figure figure_time(int64_t time) {
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    g_autoptr(GDateTime) at = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    figure out = {"an unknown time"};
    if (at)
        snprintf(out.text, sizeof out.text, "%d %.3s %d, %02d:%02d UTC", g_date_time_get_day_of_month(at),
                 months + 3 * (g_date_time_get_month(at) - 1), g_date_time_get_year(at),
                 g_date_time_get_hour(at), g_date_time_get_minute(at));
    return out;
}
