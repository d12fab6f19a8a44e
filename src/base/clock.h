#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

/* Seconds on a monotonic clock. Only differences mean anything. */
double clock_seconds(void);
/* Seconds of processor time that the calling thread has used. */
double clock_thread_seconds(void);
/* May end early, if a signal comes. */
void clock_sleep(double seconds);
/* The time that far from now, for pthread_cond_timedwait. */
struct timespec clock_deadline(double seconds);

#endif
