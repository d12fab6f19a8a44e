#include "base/clock.h"

static const double nanoseconds_a_second = 1e9;

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / nanoseconds_a_second;
}

static struct timespec timespec_of(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)(nanoseconds_a_second * (seconds - (double)whole))};
}

double clock_seconds(void) { return read_clock(CLOCK_MONOTONIC); }
double clock_thread_seconds(void) { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

void clock_sleep(double seconds) {
    struct timespec span = timespec_of(seconds);
    nanosleep(&span, NULL);
}

struct timespec clock_deadline(double seconds) { return timespec_of(read_clock(CLOCK_REALTIME) + seconds); }
