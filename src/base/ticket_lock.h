/* A recursive ticket lock. Threads get it in the order that they asked, so a render loop cannot starve the others. */
#ifndef BASE_TICKET_LOCK_H
#define BASE_TICKET_LOCK_H

#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t turn_ended;
    unsigned long next_ticket, served_ticket;
    pthread_t holder;
    unsigned depth;
    double taken_at; /* by clock_seconds */
} TicketLock;

#define TICKET_LOCK_INITIALIZER                                                                                        \
    ((TicketLock){.mutex = PTHREAD_MUTEX_INITIALIZER, .turn_ended = PTHREAD_COND_INITIALIZER})

void ticket_lock_take(TicketLock *lock);
void ticket_lock_release(TicketLock *lock);
/* How long its present holder has had it; 0 if the lock is free. */
double ticket_lock_seconds_held(TicketLock *lock);

#endif
