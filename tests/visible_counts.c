/* GLib is not instrumented, so ThreadSanitizer misses that its reference counts order a free after every use.
 * The linker sends our releases through here, to show it that order. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

void release_in_glib(void *box, GDestroyNotify clear) __asm__("__real_g_atomic_rc_box_release_full");
void release_visibly(void *box, GDestroyNotify clear) __asm__("__wrap_g_atomic_rc_box_release_full");

static _Thread_local GDestroyNotify pending_clear;

static void clear_after_all_uses(void *box) {
    __tsan_acquire(box);
    pending_clear(box);
}

void release_visibly(void *box, GDestroyNotify clear) {
    __tsan_release(box);
    pending_clear = clear;
    release_in_glib(box, clear_after_all_uses);
}
